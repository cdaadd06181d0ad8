import { expect, test } from "vitest";
import { newMember } from "../../../src/fuzz/campaign/plan";
import { leaveTo, recallStranded, standInFor } from "../../../src/fuzz/campaign/stand-ins";

const site = (line: number) => ({ file: "a.c", line, function: `f${line}` });

test.each([
  ["bug", true],
  ["clean", true],
  ["inconclusive", false],
  ["error", false],
] as const)("once its caller has ended as %s, an internal function stays left to it: %s", (outcome, stays) => {
  const [other, caller, internal] = [
    newMember(site(1), 1),
    newMember(site(2), 1),
    newMember(site(3), 1, { reachedBy: [site(2)] }),
  ];
  const members = [other, caller, internal];
  expect(standInFor(members, internal)).toBe(caller);
  leaveTo(internal, caller);
  recallStranded(members);
  expect(internal).toMatchObject({
    standing: { isOver: true },
    row: { explanation: expect.stringContaining("through f2") },
  });

  caller.standing.isOver = true;
  caller.row.outcome = outcome;
  recallStranded(members);
  expect([internal.standing.isOver, Boolean(standInFor(members, internal))]).toEqual([stays, stays]);
});
