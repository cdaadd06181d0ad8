import { expect, test } from "vitest";
import { outcomeOf } from "../../src/protocol/findings";
import { todoProgress } from "../../src/protocol/todos";

test.each([
  [[], true, "clean"],
  [[], false, "inconclusive"],
  [["unconfirmed"], true, "inconclusive"],
  [["unconfirmed", "confirmed"], false, "bug"],
] as const)("findings %j with finished %s are %s", (verdicts, finished, outcome) => {
  expect(
    outcomeOf(
      verdicts.map((verdict) => ({ verdict })),
      finished,
    ),
  ).toBe(outcome);
});

test("progress counts the leaves of a todo list", () => {
  const current = { id: "2.2", content: "now", status: "in_progress" } as const;
  expect(
    todoProgress([
      { id: "1", content: "", status: "skipped" },
      {
        id: "2",
        content: "",
        status: "in_progress",
        children: [{ id: "2.1", content: "", status: "completed" }, current],
      },
      { id: "3", content: "", status: "pending" },
    ]),
  ).toEqual({ done: 2, total: 4, current });
});
