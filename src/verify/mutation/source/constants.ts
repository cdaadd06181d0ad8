import type { Code, Span } from "./code";

/** System functions whose value is known at elaboration, whatever they are given. */
const TYPE_QUERY = /^\$(bits|size|left|right|low|high|dimensions|increment)$/;

/** The parameters, genvars, enum members and functions that a file declares: names that hold no signal. */
export function constantNames(code: Code): string[] {
  const names: string[] = [];
  for (let index = 0; index < code.length; index++) {
    const word = code.text(index);
    if (word === "parameter" || word === "localparam" || word === "genvar") {
      for (const { from, to } of code.split({ from: index + 1, to: code.find([";", ")"], index) })) {
        names.push(nameBefore(code, from, code.find(["="], from, to)));
      }
    } else if (word === "enum") {
      names.push(...code.split(code.inside(code.find(["{"], index))).map(({ from }) => code.text(from)));
    } else if (word === "function") {
      names.push(nameBefore(code, index, code.find(["(", ";"], index)));
    }
  }
  return names;
}

/** The last name outside brackets, which in a declaration follows the type and precedes any dimensions. */
function nameBefore(code: Code, from: number, to: number): string {
  let name = "";
  for (let index = from; index < to; index = code.after(index)) {
    if (code.token(index).kind === "name") name = code.text(index);
  }
  return name;
}

/** Whether a span reads no signal. Macros are taken for constants. */
export function isConstant(code: Code, { from, to }: Span, constants: ReadonlySet<string>): boolean {
  for (let index = from; index < to; index++) {
    const { kind, text } = code.token(index);
    if (TYPE_QUERY.test(text)) index = code.after(index + 1) - 1;
    else if (kind === "name" && !text.startsWith("$") && !constants.has(text)) {
      const isTypeOrField = ["'", "::"].includes(code.text(index + 1)) || code.text(index - 1) === ".";
      if (!isTypeOrField && text !== "default" && text !== "inside") return false;
    }
  }
  return true;
}
