import type { Language } from "./language";

export const rust: Language = {
  family: "rust",
  extensions: ["rs"],
  grammar: "rust",
  scopeSeparator: "::",
  implicitThis: false,
  bareNames: "file",
  callable: ["function", "method", "struct", "macro"],
  libraryTypes: /^(?!Self$|Item$)\w\w+$/,
  query: `
    (function_item name: (_) @name) @definition.function
    (struct_item name: (_) @name) @definition.struct
    (trait_item name: (_) @name) @definition.class
    (enum_item name: (_) @name) @definition.type
    (type_item name: (_) @name) @definition.type
    (mod_item name: (_) @name body: (_)) @definition.namespace
    (macro_definition name: (_) @name) @definition.macro
    (impl_item type: (_) @name) @definition.scope

    (call_expression function: [
      (identifier) @call.plain
      (scoped_identifier) @call.scoped
      (field_expression value: (_) @qualifier field: (field_identifier) @call.member)
      (generic_function function: [
        (identifier) @call.plain
        (scoped_identifier) @call.scoped
        (field_expression value: (_) @qualifier field: (field_identifier) @call.member)])])
    (macro_invocation macro: (identifier) @call.plain)
    ; The arguments of a macro are only tokens: a name before a parenthesis is taken for a call.
    (token_tree (identifier) @call.token . (token_tree . "("))

    (parameter pattern: (identifier) @variable type: (_) @type)
    (let_declaration pattern: (identifier) @variable type: (_) @type)
    (let_declaration pattern: (identifier) @variable value: [
      (struct_expression name: (_) @type)
      (call_expression function: (scoped_identifier
        path: (_) @type (#not-match? @type "^(Box|Rc|Arc)$") name: (_) @new (#eq? @new "new")))])
    (let_declaration pattern: (identifier) @variable !type value: [
      (call_expression function: (_) @maker (#not-match? @maker "::new$"))
      (try_expression (call_expression function: (_) @maker))])
    (field_declaration name: (_) @variable type: (_) @type)
    (impl_item trait: (_) @base)
    (function_item return_type: (_) @returns)

    (use_declaration argument: (scoped_identifier path: (_) @import.from name: (_) @import.name))
    (use_as_clause
      path: (scoped_identifier path: (_) @import.from name: (_) @import.name)
      alias: (_) @import.alias)
    (use_list (scoped_identifier path: (_) @import.from name: (_) @import.name))
    (scoped_use_list path: (_) @import.from list: (use_list (identifier) @import.name))
    (use_wildcard (_) @import.from "*" @import.alias)
  `,
};
