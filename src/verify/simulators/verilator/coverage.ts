import type { FileCoverage } from "../../../protocol/coverage";
import type { Assignment, SourceLine } from "../../design/design";
import type { CodeCoverage } from "../results";
import { cleanPath } from "./tree";

type Point = { fields: Map<string, string>; runs: number };
type Counted = SourceLine & { runs: number };

/**
 * Merges coverage.dat files. Verilator's own lcov export would count toggles as lines.
 * Verilator gives a plain `assign` no line, so a design with no procedural code is measured by `assignments`.
 */
export function parseCoverage(files: string[], assignments: Assignment[]): CodeCoverage {
  const points = new Map<string, Point>();
  for (const [, key = "", count] of files.flatMap((file) => [...file.matchAll(/^C '(.*)' (\d+)$/gm)])) {
    const fields = fieldsOf(key);
    // One point stands for every instance of its module, whatever its parameters.
    const id = ["t", "f", "l", "n", "o"].map((field) => fields.get(field)).join("\n");
    points.set(id, { fields, runs: Number(count) + (points.get(id)?.runs ?? 0) });
  }

  const toggles = { covered: 0, total: 0 };
  const lines = new Map<string, Counted>();
  const branches: Counted[] = [];
  // A line with two branches on it is covered once both have run.
  const count = (file: string, line: number, runs: number) => {
    const id = `${file}:${line}`;
    lines.set(id, { file, line, runs: Math.min(runs, lines.get(id)?.runs ?? runs) });
  };
  for (const point of points.values()) {
    const { fields, runs } = point;
    const kind = kindOf(point);
    if (kind === "v_toggle") {
      toggles.total += 1;
      toggles.covered += Number(runs > 0);
    } else if (kind === "v_line" || kind === "v_branch") {
      const file = cleanPath(fields.get("f") ?? "");
      for (const line of lineNumbers(fields.get("S") ?? "")) count(file, line, runs);
      if (kind === "v_branch") branches.push({ file, line: Number(fields.get("l")), runs });
    }
  }
  if (![...points.values()].some((point) => kindOf(point) === "v_line")) {
    const moved = movedSignals([...points.values()]);
    for (const { file, line, target } of assignments) {
      const hit = moved.get(`${target.file}:${target.line}:${target.name}`);
      if (hit !== undefined) count(file, line, Number(hit));
    }
  }
  const uncovered = [...lines.values()]
    .filter(({ runs }) => runs === 0)
    .map(({ file, line }) => ({ file, line }))
    .sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
  const total = { covered: lines.size - uncovered.length, total: lines.size };
  return { lines: total, toggles, uncovered, files: byFile([...lines.values()], branches) };
}

function byFile(lines: Counted[], branches: Counted[]): FileCoverage[] {
  const of = (file: string, counts: Counted[]) =>
    counts
      .filter((each) => each.file === file && each.line > 0)
      .map(({ line, runs }): [number, number] => [line, runs]);
  const files = new Set(lines.map(({ file }) => file));
  return [...files].map((file) => ({ file, lines: of(file, lines), branches: of(file, branches) }));
}

function kindOf({ fields }: Point): string | undefined {
  return fields.get("page")?.split("/")[0];
}

/** By "file:line:name", whether a bit of each signal fell. A rise may be only its first value. */
function movedSignals(points: Point[]): Map<string, boolean> {
  const moved = new Map<string, boolean>();
  for (const { fields, runs } of points.filter((point) => kindOf(point) === "v_toggle")) {
    const bit = fields.get("o") ?? "";
    const id = `${cleanPath(fields.get("f") ?? "")}:${fields.get("l")}:${/^[\w$]*/.exec(bit)?.[0]}`;
    moved.set(id, moved.get(id) === true || (runs > 0 && !bit.endsWith("0->1")));
  }
  return moved;
}

/** A key is a run of \x01 name \x02 value, with awkward bytes written as %XX. */
function fieldsOf(key: string): Map<string, string> {
  const pairs = key.split("\x01").map((pair) => pair.split("\x02"));
  return new Map(pairs.map(([name = "", value = ""]) => [name, unescapeBytes(value)]));
}

function unescapeBytes(value: string): string {
  // Where `char` is signed, a byte above 127 is printed with six more F digits.
  return value.replace(/(%(FFFFFF)?[\dA-F]{2})+/g, (run) =>
    Buffer.from(run.replace(/%(FFFFFF)?/g, ""), "hex").toString(),
  );
}

/** Expands a list such as `4,7-9`. */
function lineNumbers(list: string): number[] {
  return [...list.matchAll(/(\d+)(?:-(\d+))?/g)].flatMap(([, first, last = first]) =>
    Array.from({ length: Number(last) - Number(first) + 1 }, (_, index) => Number(first) + index),
  );
}
