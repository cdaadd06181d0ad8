import type { Assignment, SourceLine } from "../../design/design";
import type { CodeCoverage } from "../results";
import { cleanPath } from "./tree";

type Point = { fields: Map<string, string>; hit: boolean };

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
    points.set(id, { fields, hit: Number(count) > 0 || points.get(id)?.hit === true });
  }

  const toggles = { covered: 0, total: 0 };
  const lines = new Map<string, SourceLine & { hit: boolean }>();
  // A line with two branches on it is covered once both have run.
  const count = (file: string, line: number, hit: boolean) => {
    const id = `${file}:${line}`;
    lines.set(id, { file, line, hit: hit && lines.get(id)?.hit !== false });
  };
  for (const point of points.values()) {
    const { fields, hit } = point;
    const kind = kindOf(point);
    if (kind === "v_toggle") {
      toggles.total += 1;
      toggles.covered += Number(hit);
    } else if (kind === "v_line" || kind === "v_branch") {
      const file = cleanPath(fields.get("f") ?? "");
      for (const line of lineNumbers(fields.get("S") ?? "")) count(file, line, hit);
    }
  }
  if (![...points.values()].some((point) => kindOf(point) === "v_line")) {
    const moved = movedSignals([...points.values()]);
    for (const { file, line, target } of assignments) {
      const hit = moved.get(`${target.file}:${target.line}:${target.name}`);
      if (hit !== undefined) count(file, line, hit);
    }
  }
  const uncovered = [...lines.values()]
    .filter(({ hit }) => !hit)
    .map(({ file, line }) => ({ file, line }))
    .sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
  return { lines: { covered: lines.size - uncovered.length, total: lines.size }, toggles, uncovered };
}

function kindOf({ fields }: Point): string | undefined {
  return fields.get("page")?.split("/")[0];
}

/** By "file:line:name", whether a bit of each signal fell. A rise may be only its first value. */
function movedSignals(points: Point[]): Map<string, boolean> {
  const moved = new Map<string, boolean>();
  for (const { fields, hit } of points.filter((point) => kindOf(point) === "v_toggle")) {
    const bit = fields.get("o") ?? "";
    const id = `${cleanPath(fields.get("f") ?? "")}:${fields.get("l")}:${/^[\w$]*/.exec(bit)?.[0]}`;
    moved.set(id, moved.get(id) === true || (hit && !bit.endsWith("0->1")));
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
