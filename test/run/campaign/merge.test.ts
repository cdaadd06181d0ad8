import { expect, test } from "vitest";
import type { Finding } from "../../../src/protocol/findings";
import { mergeFindings, withMerged } from "../../../src/run/campaign/merge";

function finding(dir: string, more: Partial<Finding> = {}): Finding {
  return { kind: "SEGV", verdict: "unconfirmed", message: "", file: "a.c", line: 1, function: "f", dir, ...more };
}
const confirmed = { verdict: "confirmed" } as const;
const hang = { kind: "timeout" };

test.each<[string, [number, Finding][], string[]]>([
  [
    "one folder is one finding",
    [
      [0, finding("a")],
      [1, finding("a")],
      [1, finding("a")],
    ],
    ["a"],
  ],
  [
    "two rows at one place have one",
    [
      [0, finding("a")],
      [1, finding("b")],
    ],
    ["a"],
  ],
  [
    "a confirmed one stands for the rest",
    [
      [0, finding("a")],
      [1, finding("b", confirmed)],
      [2, finding("c", confirmed)],
    ],
    ["b"],
  ],
  [
    "one row may have two on a line",
    [
      [0, finding("a")],
      [0, finding("b")],
      [1, finding("c")],
    ],
    ["a", "b"],
  ],
  [
    "kinds, files and lines stay apart",
    [
      [0, finding("a")],
      [1, finding("b", { kind: "leak" })],
      [2, finding("c", { file: "b.c" })],
      [3, finding("d", { line: 2 })],
    ],
    ["a", "b", "c", "d"],
  ],
  [
    "hangs in one function are one",
    [
      [0, finding("a", hang)],
      [1, finding("b", { ...hang, line: 2 })],
      [2, finding("c", { ...hang, function: "g" })],
    ],
    ["a", "c"],
  ],
  [
    "confirmed ones come first",
    [
      [0, finding("a")],
      [1, finding("b", { ...confirmed, line: 2 })],
    ],
    ["b", "a"],
  ],
])("%s", (_, seen, dirs) => {
  expect(mergeFindings(seen.map(([row, each]) => ({ row, finding: each }))).map(({ dir }) => dir)).toEqual(dirs);
});

test("a folder's last verdict counts", () => {
  const seen = [finding("a", confirmed), finding("a")].map((each) => ({ row: 0, finding: each }));
  expect(mergeFindings(seen)).toEqual([finding("a")]);
});

test("a row names the findings that stand for its own", () => {
  const merged = [finding("b", confirmed), finding("c", { line: 2 })];
  const row = { outcome: "inconclusive" as const, seconds: 1, findings: [finding("a"), finding("b")] };
  expect(withMerged(row, merged).findings).toEqual([merged[0]]);
});
