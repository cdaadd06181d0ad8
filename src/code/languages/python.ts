import { scanPython } from "../python/scan";
import type { Language } from "./language";

export const python: Language = {
  family: "python",
  extensions: ["py", "pyw"],
  grammar: "python",
  scopeSeparator: ".",
  implicitThis: false,
  bareNames: "file",
  callable: ["function", "method", "class"],
  libraryTypes: /^(\w+\.)?(?!Any$)(dict|list|set|str|bytes|bytearray|deque|defaultdict|open|[A-Z]\w+)(\(\))?$/,
  initialiser: "__init__",
  scan: scanPython,
  query: `
    (call function: [
      (identifier) @call.plain
      (attribute object: (_) @qualifier attribute: (identifier) @call.member)])

    (typed_parameter (identifier) @variable type: (_) @type)
    (typed_default_parameter name: (identifier) @variable type: (_) @type)
    (assignment left: [(identifier) (attribute)] @variable type: (_) @type)
    (assignment
      left: [(identifier) (attribute)] @variable
      !type
      right: (call function: [(identifier) (attribute)] @maker))
    (as_pattern (call function: (_) @maker) alias: (_ (identifier) @variable))

    (import_statement name: (dotted_name) @import.from @import.alias)
    (import_statement name: (aliased_import name: (_) @import.from alias: (_) @import.alias))
    (import_from_statement module_name: (_) @import.from name: (dotted_name) @import.name)
    (import_from_statement
      module_name: (_) @import.from
      name: (aliased_import name: (_) @import.name alias: (_) @import.alias))
    (import_from_statement module_name: (_) @import.from (wildcard_import) @import.alias)
  `,
};
