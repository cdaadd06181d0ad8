import { expect, test } from "vitest";
import { type CodeNode, type RankingOptions, rankTargets } from "../../../src/fuzz/campaign/ranking";

type Graph = Record<string, Partial<Omit<CodeNode, "calls">> & { calls?: string[] }>;

function rank(graph: Graph, options: Partial<RankingOptions> = {}) {
  const names = Object.keys(graph);
  const nodes = Object.entries(graph).map(
    ([name, { calls = [], ...node }]): CodeNode => ({
      ...{
        site: { file: "a.c", line: 1, function: name },
        lines: 10,
        exposure: 0,
        visibility: "public",
        isInScope: true,
      },
      ...node,
      calls: calls.map((callee) => names.indexOf(callee)),
    }),
  );
  return rankTargets(nodes, {
    most: 10,
    isOfChanges: false,
    coveredBefore: () => 0,
    isUrgent: () => false,
    ...options,
  });
}

const internal = { visibility: "internal" } as const;
const changes = { isOfChanges: true };
const pair: Graph = { a: { exposure: 2 }, b: { exposure: 1 } };

test.each<[string, Graph, Partial<RankingOptions>, string[]]>([
  ["the more exposed goes first", { a: { exposure: 1 }, b: { exposure: 4 } }, {}, ["b", "a"]],
  [
    "so does the one that reaches more, through cycles too",
    { a: { exposure: 1 }, b: { exposure: 1, calls: ["c"] }, c: { calls: ["b"] } },
    {},
    ["b", "a"],
  ],
  [
    "a second way into the same code waits for a first into other code",
    {
      a: { exposure: 4, calls: ["core"] },
      b: { exposure: 3.9, calls: ["core"] },
      c: { exposure: 3, lines: 800 },
      core: { lines: 1000 },
    },
    {},
    ["a", "c", "b"],
  ],
  ["what earlier runs covered waits", pair, { coveredBefore: (site) => Number(site.function === "a") }, ["b", "a"]],
  [
    "a saved finding goes first, however weak its target",
    { ...pair, c: { exposure: 0.01 } },
    { isUrgent: (site) => site.function === "c" },
    ["c", "a", "b"],
  ],
  ["only so many are listed", pair, { most: 1 }, ["a"]],
  ["a weak function is left out beside a good one", { a: { exposure: 1 }, b: { exposure: 0.1 } }, {}, ["a"]],
  ["but not where there is no other", { a: { exposure: 0.03 }, b: { exposure: 0.1 }, c: {} }, {}, ["b", "a"]],
  [
    "an internal function is fuzzed through the public one",
    { a: { exposure: 1, calls: ["b"] }, b: { ...internal, exposure: 9 } },
    {},
    ["a"],
  ],
  [
    "even through a weak one, if that takes text",
    { a: { exposure: 0.3, calls: ["b"] }, b: { ...internal, exposure: 9 } },
    {},
    ["a"],
  ],
  ["and by itself in a program", { main: { calls: ["b"] }, b: { ...internal, exposure: 1 } }, {}, ["b"]],
  ["a library's small internal helper is not", { a: { exposure: 1 }, b: { ...internal, exposure: 1 } }, {}, ["a"]],
  [
    "only what reaches a change counts",
    { ...pair, c: { exposure: 1, calls: ["d"] }, d: { ...internal, exposure: 4, change: "within" } },
    changes,
    ["c"],
  ],
  [
    "a change outranks what is merely near one",
    { a: { exposure: 2, change: "nearby" }, b: { exposure: 1, change: "within" } },
    changes,
    ["b", "a"],
  ],
  [
    "a change that no exposed function reaches gets a weak one",
    { a: { exposure: 4, change: "within" }, b: { exposure: 0.03, change: "within" } },
    changes,
    ["a", "b"],
  ],
  ["no change, no target", pair, changes, []],
])("%s", (_, graph, options, names) => {
  expect(rank(graph, options).targets.map(({ site }) => site.function)).toEqual(names);
});

test("it says which changes each target reaches, which none does, and how many targets it left off", () => {
  const within = { change: "within" } as const;
  const ranking = rank(
    {
      a: { exposure: 2, calls: ["c"] },
      b: { exposure: 1, ...within },
      c: within,
      dead: within,
      test: { ...within, isInScope: false },
    },
    { ...changes, most: 1 },
  );
  expect(ranking).toMatchObject({
    targets: [{ site: { function: "a" }, changes: [{ function: "c" }] }],
    more: 1,
    changes: { reached: [{ function: "b" }, { function: "c" }], unreached: [{ function: "dead" }] },
  });
});

test("it says which better targets reach each, except for one with a saved finding", () => {
  const graph = { a: { exposure: 9, calls: ["b"] }, b: { exposure: 1, calls: ["a"] } };
  const reachedBy = (options = {}) =>
    rank(graph, options).targets.map((each) => each.reachedBy.map((site) => site.function));
  expect(reachedBy()).toEqual([[], ["a"]]);
  expect(reachedBy({ isUrgent: () => true })).toEqual([[], []]);
});
