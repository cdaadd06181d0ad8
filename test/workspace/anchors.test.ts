import { expect, it } from "vitest";
import { AnchoredText } from "../../src/workspace/anchors";

const LINES = ["if (a)", "q <= 0;", "else if (b)", "q <= 0;", "else", "q <= d;", "end"];

it.each<[string, string[], number]>([
  ["stays", LINES, 4],
  ["moves below comments and new code", ["wire w;", "", "// why", ...LINES], 7],
  ["moves to where its twin was", LINES.slice(2), 2],
  ["is indented and gets a comment", ["", ...LINES.with(3, "  q<=0; // clear")], 5],
  ["moves and is itself edited", ["", "", ...LINES.with(3, "q <= 1;")], 6],
  ["is gone with all round it", ["assign y = a;"], 4],
])("finds a blamed line that %s", (_, lines, expected) => {
  const around = new AnchoredText(LINES.join("\n")).around(4);
  expect(new AnchoredText(lines.join("\n")).findAgain({ line: 4, around })).toBe(expected);
});
