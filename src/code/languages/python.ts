import type { Language } from "./language";

export const python: Language = {
  family: "python",
  extensions: ["py", "pyw"],
  grammar: "python",
  scopeSeparator: ".",
  implicitThis: false,
  bareNames: "file",
  callable: ["function", "method", "class"],
  query: `
    (function_definition name: (identifier) @name) @definition.function
    (class_definition name: (identifier) @name) @definition.class
    (decorated_definition (function_definition name: (identifier) @name)) @definition.function
    (decorated_definition (class_definition name: (identifier) @name)) @definition.class

    (call function: [
      (identifier) @call.plain
      (attribute object: (_) @qualifier attribute: (identifier) @call.member)])

    (typed_parameter (identifier) @variable type: (_) @type)
    (assignment
      left: [(identifier) (attribute)] @variable
      right: (call function: [(identifier) (attribute)] @type))

    (import_statement name: (dotted_name) @import.from @import.alias)
    (import_statement name: (aliased_import name: (_) @import.from alias: (_) @import.alias))
    (import_from_statement module_name: (_) @import.from name: (dotted_name) @import.name)
    (import_from_statement
      module_name: (_) @import.from
      name: (aliased_import name: (_) @import.name alias: (_) @import.alias))
    (import_from_statement module_name: (_) @import.from (wildcard_import) @import.alias)
  `,
};
