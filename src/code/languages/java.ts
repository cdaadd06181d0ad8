import type { Language } from "./language";

export const java: Language = {
  family: "java",
  extensions: ["java"],
  grammar: "java",
  scopeSeparator: ".",
  implicitThis: true,
  bareNames: "folder",
  callable: ["method", "class"],
  libraryTypes: /^\w\w+$/,
  query: `
    (class_declaration name: (_) @name) @definition.class
    (interface_declaration name: (_) @name) @definition.class
    (enum_declaration name: (_) @name) @definition.class
    (record_declaration name: (_) @name) @definition.class
    (method_declaration name: (_) @name) @definition.method
    (constructor_declaration name: (_) @name) @definition.method

    (method_invocation !object name: (_) @call.plain)
    (method_invocation object: (_) @qualifier name: (_) @call.member)
    (method_reference . (_) @qualifier (identifier) @call.member .)
    (object_creation_expression type: [
      (type_identifier) @call.plain
      (generic_type (type_identifier) @call.plain)
      (scoped_type_identifier) @call.scoped])

    (formal_parameter type: (_) @type name: (_) @variable)
    (enhanced_for_statement type: (_) @type name: (_) @variable)
    (local_variable_declaration type: (_) @type declarator: (_ name: (_) @variable))
    (field_declaration type: (_) @type declarator: (_ name: (_) @variable))
    (catch_formal_parameter (catch_type) @type name: (_) @variable)
    (resource type: (_) @type name: (_) @variable)
    (instanceof_expression right: (_) @type name: (_) @variable)
    (local_variable_declaration
      type: (_) @inferred (#eq? @inferred "var")
      declarator: (_ name: (_) @variable value: [
        (object_creation_expression type: (_) @type)
        (method_invocation name: (_) @maker)]))
    (superclass (_) @base)
    (super_interfaces (type_list (_) @base))
    (extends_interfaces (type_list (_) @base))
    (method_declaration type: (_) @returns)

    (import_declaration (scoped_identifier scope: (_) @import.from name: (_) @import.name) .)
    (import_declaration (scoped_identifier) @import.from (asterisk) @import.alias)
  `,
};
