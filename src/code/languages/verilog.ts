import { blank, maskLiterals } from "../masking";
import type { Language, Scan } from "./language";

export const verilog: Language = {
  family: "verilog",
  extensions: ["v", "vh", "sv", "svh"],
  grammar: "systemverilog",
  scopeSeparator: "::",
  implicitThis: true,
  bareNames: "workspace",
  callable: ["function", "method"],
  scan: scanVerilog,
  query: `
    (package_declaration name: (_) @name) @definition.namespace
    (class_declaration name: (_) @name) @definition.class
    (function_declaration (_ (class_scope (_) @owner)? name: (_) @name)) @definition.function
    (task_declaration (_ (class_scope (_) @owner)? name: (_) @name)) @definition.function
    (class_constructor_declaration (class_scope (_) @owner)? "new" @name) @definition.function

    (_
      instance_type: (_) @call.instance
      (hierarchical_instance (name_of_instance instance_name: (_) @qualifier)))
    (tf_call (hierarchical_identifier) @call.path)
    (method_call (_) @qualifier "." (method_call_body name: (_) @call.member))
    (method_call (_) @qualifier "::" (method_call_body name: (_) @call.scoped))

    (class_declaration (class_type . (simple_identifier) @base))
    (data_declaration
      (data_type_or_implicit (data_type . [(simple_identifier) (class_type)] @type))
      (list_of_variable_decl_assignments (variable_decl_assignment name: (_) @variable)))
    (tf_port_item (data_type_or_implicit (data_type . [(simple_identifier) (class_type)] @type)) name: (_) @variable)
  `,
};

const LITERAL = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|"(?:\\[\s\S]|[^"\\\n])*"/g;
const DIRECTIVE =
  /`(?:(?:ifn?def|elsif|undef)\s+\w+|(?:else|endif)\b|(?:define|include|timescale|default_nettype)\b(?:\\[ \t]*\n|.)*)/g;
const DESIGN_UNIT =
  /\b(?<=(?:^|;|\*\))[ \t]*)(?:macro)?(module|interface|program)\s+(?:(?:automatic|static)\s+)?(?!class\b)([\w$]+|\\\S+)(?=\s*(?:[#(;`]|import\b))/dgm;

/**
 * Modules are found by their keywords, so that a macro which the grammar cannot read, or a line that
 * is still being typed, costs neither that module nor the next. All `ifdef` branches are kept.
 */
function scanVerilog(text: string): Scan {
  const code = maskLiterals(text, LITERAL).replace(DIRECTIVE, blank);
  const scan: Scan = { definitions: [], imports: [], fragments: [] };
  const addFragment = (start: number, end: number) =>
    scan.fragments.push({ code: code.slice(start, end), offset: start });

  let done = 0;
  for (const unit of code.matchAll(DESIGN_UNIT)) {
    if (unit.index < done) continue;
    const [, keyword, name = ""] = unit;
    const closing = new RegExp(`\\bend${keyword}\\b|$`, "g");
    closing.lastIndex = unit.index;
    closing.test(code);
    const end = closing.lastIndex;
    scan.definitions.push({
      name,
      nameStart: unit.indices?.[2]?.[0] ?? unit.index,
      kind: "module",
      start: unit.index,
      end,
    });
    addFragment(done, unit.index);
    addFragment(unit.index, end);
    done = end;
  }
  addFragment(done, code.length);
  return scan;
}
