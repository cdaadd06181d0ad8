import type { SourceLine } from "../../design/design";
import type { CodeCoverage } from "../results";
import { cleanPath } from "./tree";

/** Merges coverage.dat files. Verilator's own lcov export would count toggles as lines. */
export function parseCoverage(files: string[]): CodeCoverage {
  const points = new Map<string, { fields: Map<string, string>; hit: boolean }>();
  for (const [, key = "", count] of files.flatMap((file) => [...file.matchAll(/^C '(.*)' (\d+)$/gm)])) {
    const fields = fieldsOf(key);
    // One point stands for every instance of its module, whatever its parameters.
    const id = ["t", "f", "l", "n", "o"].map((field) => fields.get(field)).join("\n");
    points.set(id, { fields, hit: Number(count) > 0 || points.get(id)?.hit === true });
  }

  const toggles = { covered: 0, total: 0 };
  const lines = new Map<string, SourceLine & { hit: boolean }>();
  for (const { fields, hit } of points.values()) {
    const kind = fields.get("page")?.split("/")[0];
    if (kind === "v_toggle") {
      toggles.total += 1;
      toggles.covered += Number(hit);
    } else if (kind === "v_line" || kind === "v_branch") {
      const file = cleanPath(fields.get("f") ?? "");
      for (const line of lineNumbers(fields.get("S") ?? "")) {
        // A line with two branches on it is covered once both have run.
        const id = `${file}:${line}`;
        lines.set(id, { file, line, hit: hit && lines.get(id)?.hit !== false });
      }
    }
  }
  const uncovered = [...lines.values()]
    .filter(({ hit }) => !hit)
    .map(({ file, line }) => ({ file, line }))
    .sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
  return { lines: { covered: lines.size - uncovered.length, total: lines.size }, toggles, uncovered };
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
