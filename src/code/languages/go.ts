import type { Language } from "./language";

export const go: Language = {
  family: "go",
  extensions: ["go"],
  grammar: "go",
  scopeSeparator: ".",
  implicitThis: false,
  bareNames: "folder",
  callable: ["function", "method"],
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

    (import_spec name: (_) @import.alias path: (_ (_) @import.from))
    (import_spec !name path: (_ (_) @import.from @import.alias))
  `,
};
