import { expect, it } from "vitest";
import { parseCoverage } from "../../../src/verify/simulators/verilator/coverage";

function point(kind: string, name: string, lines: string, count: number, instance = "top"): string {
  const fields = {
    f: "z%C3%A4hler.sv",
    l: lines.split("-")[0],
    t: kind,
    page: `v_${kind}/m`,
    o: name,
    S: lines,
    h: instance,
  };
  const key = Object.entries(fields).map(([field, value]) => `\x01${field}\x02${value}`);
  return `C '${key.join("")}' ${count}\n`;
}

it("merges runs and instances, and keeps toggles out of the lines", () => {
  const first = [
    point("line", "block", "3-4", 0),
    point("branch", "if", "7", 5),
    point("branch", "else", "7", 0),
    point("toggle", "q:0->1", "1", 0),
    point("toggle", "q:1->0", "1", 2),
  ];
  const second = [point("line", "block", "3-4", 1, "top.other")];

  expect(parseCoverage([first.join(""), second.join("")], [])).toEqual({
    lines: { covered: 2, total: 3 },
    toggles: { covered: 1, total: 2 },
    uncovered: [{ file: "zähler.sv", line: 7 }],
    files: [
      {
        file: "zähler.sv",
        lines: [
          [3, 1],
          [4, 1],
          [7, 0],
        ],
        branches: [
          [7, 5],
          [7, 0],
        ],
      },
    ],
  });
});
