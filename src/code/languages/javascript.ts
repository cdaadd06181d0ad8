import type { Language } from "./language";

const FUNCTION_VALUE = "[(arrow_function) (function_expression) (generator_function)]";
const MEMBER_NAME = "[(property_identifier) (private_property_identifier)]";
const REQUIRE = `(call_expression
  function: (identifier) @require (#eq? @require "require")
  arguments: (arguments (string (string_fragment) @import.from)))`;

export const typescript: Language = {
  family: "javascript",
  extensions: ["ts", "mts", "cts"],
  grammar: "typescript",
  scopeSeparator: ".",
  implicitThis: false,
  bareNames: "file",
  callable: ["function", "method", "class"],
  libraryTypes: /^(string|[A-Z]\w+)$/,
  initialiser: "constructor",
  query: `
    (function_declaration name: (_) @name) @definition.function
    (generator_function_declaration name: (_) @name) @definition.function
    (variable_declarator name: (identifier) @name value: ${FUNCTION_VALUE}) @definition.function
    (assignment_expression
      left: (member_expression object: (_) @owner property: (_) @name)
      right: ${FUNCTION_VALUE}) @definition.function
    (method_definition name: ${MEMBER_NAME} @name) @definition.method
    (public_field_definition name: ${MEMBER_NAME} @name value: ${FUNCTION_VALUE}) @definition.method
    (pair key: (property_identifier) @name value: ${FUNCTION_VALUE}) @definition.method
    (class_declaration name: (_) @name) @definition.class
    (abstract_class_declaration name: (_) @name) @definition.class
    (variable_declarator name: (identifier) @name value: (class)) @definition.class
    (variable_declarator name: (identifier) @name value: (object)) @definition.scope
    (internal_module name: (identifier) @name) @definition.namespace
    (interface_declaration name: (_) @name) @definition.type
    (type_alias_declaration name: (_) @name) @definition.type
    (enum_declaration name: (_) @name) @definition.type

    (call_expression function: [
      (identifier) @call.plain
      (member_expression object: (_) @qualifier property: (_) @call.member)])
    (new_expression constructor: [
      (identifier) @call.plain
      (member_expression object: (_) @qualifier property: (_) @call.member)])

    (required_parameter pattern: (identifier) @variable type: (type_annotation (_) @type))
    (public_field_definition name: (_) @variable type: (type_annotation (_) @type))
    (public_field_definition name: (_) @variable value: (new_expression constructor: (_) @type))
    (variable_declarator name: (identifier) @variable value: (new_expression constructor: (_) @type))
    (variable_declarator name: (identifier) @variable type: (type_annotation (_) @type))
    (variable_declarator name: (identifier) @variable !type value: [
      (call_expression function: (_) @maker (#not-eq? @maker "require"))
      (await_expression (call_expression function: (_) @maker))])
    (assignment_expression left: (member_expression) @variable right: (new_expression constructor: (_) @type))
    (property_signature name: (_) @variable type: (type_annotation (_) @type))
    (extends_clause value: (_) @base)
    (implements_clause (_) @base)
    (extends_type_clause type: (_) @base)
    (function_declaration return_type: (type_annotation (_) @returns))
    (method_definition return_type: (type_annotation (_) @returns))

    (import_statement
      (import_clause [
        (identifier) @import.name
        (namespace_import (identifier) @import.alias)
        (named_imports (import_specifier name: (_) @import.name alias: (_)? @import.alias))])
      source: (string (string_fragment) @import.from))
    (variable_declarator
      name: [(identifier) @import.alias (object_pattern (shorthand_property_identifier_pattern) @import.name)]
      value: ${REQUIRE})
  `,
};

/** TSX's grammar is a superset of JavaScript with JSX, so one query serves all of them. */
export const javascript: Language = {
  ...typescript,
  extensions: ["js", "mjs", "cjs", "jsx", "tsx"],
  grammar: "tsx",
  query: `${typescript.query}
    (jsx_opening_element name: (identifier) @call.plain (#match? @call.plain "^[A-Z]"))
    (jsx_self_closing_element name: (identifier) @call.plain (#match? @call.plain "^[A-Z]"))
  `,
};
