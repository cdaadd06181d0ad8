import { posix } from "node:path";
import type { SourceLine } from "../../design/design";

/** An instance, a generate block, a named block or a function, at the place of its definition. */
export type Scope = SourceLine & { kind: string; name: string; parent: Scope | undefined };

/** One line of the assembly that Icarus compiles a design to, such as `v0x1 .var "q", 3 0;`. */
export type Statement = {
  label: string;
  /** A declaration starts with a dot and an instruction with `%`. It is empty where a label stands alone. */
  opcode: string;
  operands: string;
  scope: Scope;
};

export type Program = {
  statements: Statement[];
  byLabel: Map<string, Statement>;
  /** The place that a file's number and a line stand for. */
  placeOf(file: string | undefined, line: string | undefined): SourceLine;
};

const STATEMENT = /^([^\s;]*) *([.%][^\s;]+)? *((?:"(?:\\.|[^"\\\n])*"|[^;"\n])*);(?: value=(\S+))?/gm;
const QUOTED = /"((?:\\.|[^"\\])*)"/;
const ALL_QUOTED = new RegExp(QUOTED, "g");
const FILE_TABLE = "\n:file_names ";

export function parseProgram(text: string): Program {
  const table = text.lastIndexOf(FILE_TABLE);
  const files = [...text.slice(table).matchAll(/^ +"(.*)";$/gm)].map(([, file = ""]) => posix.normalize(file));
  const placeOf: Program["placeOf"] = (file, line) => ({ file: files[Number(file)] ?? "", line: Number(line) });

  const scopes = new Map<string, Scope>();
  const statements: Statement[] = [];
  let scope: Scope = { kind: "", name: "", parent: undefined, file: "", line: 0 };
  for (const [, label = "", opcode = "", operands = "", real] of text.slice(0, table).matchAll(STATEMENT)) {
    if (opcode === ".scope" && label) {
      // The place of an instance comes first, and that of its module after it.
      const [, file, line] = [...operands.replace(ALL_QUOTED, "").matchAll(/ (\d+) (\d+)/g)].at(-1) ?? [];
      const parent = scopes.get(labelsIn(operands).at(-1) ?? "");
      scope = { kind: /\w+/.exec(operands)?.[0] ?? "", name: nameIn(operands), parent, ...placeOf(file, line) };
      scopes.set(label, scope);
    } else if (opcode === ".scope") {
      scope = scopes.get(operands.trim()) ?? scope;
    }
    // A real number is readable only in the comment after it.
    if (label || opcode) statements.push({ label, opcode, operands: real ? `${operands}, ${real}` : operands, scope });
  }
  return { statements, byLabel: new Map(statements.map((each) => [each.label, each])), placeOf };
}

/** The first string among some operands. Bytes that do not print are written in octal. */
export function nameIn(operands: string): string {
  return (QUOTED.exec(operands)?.[1] ?? "").replace(/(?:\\[0-7]{3})+|\\(.)/g, (octal, plain?: string) => {
    const bytes = octal.split("\\").slice(1);
    return plain ?? Buffer.from(bytes.map((each) => Number.parseInt(each, 8))).toString();
  });
}

/** The declarations that some operands refer to. */
export function labelsIn(operands: string): string[] {
  return operands.replace(ALL_QUOTED, "").match(/\b(?:[A-Za-z]+_?0x[\da-f]+[\w/]*|Ewait_\d+)/g) ?? [];
}

/** The lengths of the ranges in a declaration, as in `"memory", 15 0, 7 0`. */
export function rangesIn(operands: string): number[] {
  const ranges = operands.replace(ALL_QUOTED, "").matchAll(/, (-?\d+) (-?\d+)/g);
  return [...ranges].map(([, left, right]) => Math.abs(Number(left) - Number(right)) + 1);
}
