import { scanC } from "../c/scan";
import type { Language } from "./language";

/** A macro may take a type or a statement, as in `va_arg(list, int)`, which a grammar takes for no call. */
const CALL = new RegExp(
  [
    // After `.`, `->` or `::`, or else not after a type, which would make it a declaration.
    /(?:(?<joint>\.|->|::)\s*|\b(?=\w)(?<![\p{L}$])(?<!\b(?!(?:return|else|do|new|throw)\b)\w+[ \t]+))/u,
    /(?!(?:if|for|while|switch|return|else|case|sizeof|catch|constexpr|decltype|operator|void|int|char|__\w+__)\b)/,
    // Not the type in `type (*pointer)(...)`.
    /(?<name>[A-Za-z_]\w*)(?=\s*\((?!\s*\*\s*\w*\)\s*\())/,
  ]
    .map((part) => part.source)
    .join(""),
  "gu",
);

/** `scanC` finds the definitions, and the grammar reads their bodies one at a time. */
export const cpp: Language = {
  family: "c",
  extensions: ["h", "cc", "cpp", "cxx", "c++", "hh", "hpp", "hxx", "h++", "inc", "inl", "ipp", "tcc"],
  grammar: "cpp",
  scopeSeparator: "::",
  implicitThis: true,
  bareNames: "workspace",
  callable: ["function", "method", "class", "struct", "macro"],
  libraryTypes:
    /^(w?string(_view)?|vector|deque|list|array|queue|stack|(unordered_)?(multi)?(map|set)|optional|atomic|mutex|[io]?(f|string)?stream)$/,
  scan: scanC,
  callPattern: CALL,
  query: `
    ; Only classes declared inside a function's body are left for the grammar to find.
    (class_specifier name: (type_identifier) @name body: (_)) @definition.class
    (struct_specifier name: (type_identifier) @name body: (_)) @definition.struct
    (field_declaration_list
      (function_definition declarator: [
        (function_declarator declarator: (_) @name)
        (_ (function_declarator declarator: (_) @name))]) @definition.function)

    (call_expression function: [
      (identifier) @call.plain
      (parenthesized_expression . (identifier) @call.plain .)
      (call_expression arguments: (argument_list . (identifier) @call.plain .))
      (qualified_identifier) @call.scoped
      (field_expression argument: (_) @qualifier field: [
        (field_identifier) @call.member
        (template_method name: (field_identifier) @call.member)
        (dependent_name (template_method name: (field_identifier) @call.member))])])

    (call_expression
      function: (template_function name: (identifier) @call.plain)
      (#not-match? @call.plain "^(static|dynamic|const|reinterpret)_cast$"))

    (new_expression type: [
      (type_identifier) @call.plain
      (template_type name: (type_identifier) @call.plain)
      (qualified_identifier) @call.scoped])
    (declaration
      type: [(type_identifier) @call.plain (qualified_identifier) @call.scoped]
      declarator: [(init_declarator value: (argument_list)) (function_declarator declarator: (identifier))])

    (declaration type: (_) @type declarator: [
      (identifier) @variable
      (_ declarator: (identifier) @variable)
      (_ declarator: (pointer_declarator declarator: (identifier) @variable))
      (_ declarator: (reference_declarator (identifier) @variable))])
    (declaration type: (placeholder_type_specifier) declarator: (init_declarator
      declarator: [(identifier) @variable (_ (identifier) @variable)]
      value: [(new_expression type: (_) @type) (call_expression function: (_) @maker)]))
    (parameter_declaration type: (_) @type declarator: [(identifier) @variable (_ (identifier) @variable)])
  `,
};

/** In C, `stat(...)` never means `struct stat`, and `file->read(...)` is a function pointer. */
export const c: Language = { ...cpp, extensions: ["c"], callable: ["function", "macro"] };
