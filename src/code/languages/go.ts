import type { Language } from "./language";

const RESULT = "[(type_identifier) @returns (pointer_type) @returns (parameter_list . (_ type: (_) @returns))]";

export const go: Language = {
  family: "go",
  extensions: ["go"],
  grammar: "go",
  scopeSeparator: ".",
  implicitThis: false,
  bareNames: "folder",
  callable: ["function", "method"],
  libraryTypes: /^\w\w+$/,
  query: `
    (function_declaration name: (_) @name) @definition.function
    (method_declaration
      receiver: (parameter_list (parameter_declaration type: (_) @owner))
      name: (_) @name) @definition.method
    (type_spec name: (_) @name) @definition.type

    (call_expression function: [
      (identifier) @call.plain
      (index_expression operand: (identifier) @call.plain)
      (selector_expression operand: (_) @qualifier field: (_) @call.member)])
    (type_conversion_expression type: (generic_type type: (type_identifier) @call.plain))

    (parameter_declaration name: (_) @variable type: (_) @type)
    (var_spec name: (identifier) @variable type: (_) @type)
    (short_var_declaration
      left: (expression_list . (identifier) @variable)
      right: (expression_list . [
        (composite_literal type: (_) @type)
        (unary_expression operand: (composite_literal type: (_) @type))]))
    (short_var_declaration
      left: (expression_list . (identifier) @variable)
      right: (expression_list . [(call_expression function: (_) @maker) (type_assertion_expression type: (_) @type)]))
    (field_declaration name: (_) @variable type: (_) @type)
    (field_declaration !name type: (_) @base)
    (function_declaration result: ${RESULT})
    (method_declaration result: ${RESULT})

    (import_spec name: (_) @import.alias path: (_ (_) @import.from))
    (import_spec !name path: (_ (_) @import.from @import.alias))
  `,
};
