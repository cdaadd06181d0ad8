import type { Site } from "../languages/language";
import { EXPOSED, SURELY_EXPOSED, TAKES_DATA } from "./exposure";

const MOST_CANDIDATES = 1000;
/** What is left of a function's worth once a better target reaches it. Another way in still shows other faults. */
const LEFT_ONCE_REACHED = 0.2;
const BY_VISIBILITY = { public: 1, local: 0.6, internal: 0.2 };

/** A function or macro in the call graph. */
export interface CodeNode {
  site: Site;
  /** Its file defines it more than once, as for several systems, and only the language knows which counts. */
  isRedefined?: boolean;
  lines: number;
  /** Positions in the same list. */
  calls: readonly number[];
  /** 0 for what cannot be a target. */
  exposure: number;
  /** `local`: others could call it, but only its own file does. */
  visibility: keyof typeof BY_VISIBILITY;
  isInScope: boolean;
  /** `nearby`: what it may use has changed, such as a table or a type in its file. */
  change?: "within" | "nearby";
}

export interface RankingOptions {
  most: number;
  /** Only what reaches a change counts. */
  isOfChanges: boolean;
  /** The share of a target's code, from 0 to 1, that earlier runs covered. */
  coveredBefore(site: Site): number;
  /** It goes first, as one with a saved finding does. */
  isUrgent(site: Site): boolean;
}

interface Ranked extends Pick<CodeNode, "site" | "exposure" | "isRedefined"> {
  /** The changed functions that it reaches. */
  changes: Site[];
  /** The better targets that reach it. An urgent one has none, since nothing may stand in for it. */
  reachedBy: Site[];
}

export interface Ranking {
  /** Best first. */
  targets: Ranked[];
  /** How many more were worth fuzzing. */
  more: number;
  /** The changed functions that some function with an input reaches, and those that none does. */
  changes: { reached: Site[]; unreached: Site[] };
}

function closure(starts: readonly number[], next: (at: number) => readonly number[] | undefined): Set<number> {
  const reached = new Set(starts);
  for (const at of reached) for (const other of next(at) ?? []) reached.add(other);
  return reached;
}

/** The positions of the functions that are worth a harness. */
function candidatesIn(nodes: readonly CodeNode[], options: RankingOptions): number[] {
  const positions = (wanted: (node: CodeNode, at: number) => unknown) =>
    nodes.flatMap((node, at) => (wanted(node, at) ? [at] : []));
  const callers = nodes.map((): number[] => []);
  for (const [at, { calls }] of nodes.entries()) for (const callee of calls) callers[callee]?.push(at);
  const below = (starts: readonly number[]) => closure(starts, (at) => nodes[at]?.calls);
  const above = (starts: readonly number[]) => closure(starts, (at) => callers[at]);
  const merit = (at: number) => (nodes[at] ? nodes[at].exposure * BY_VISIBILITY[nodes[at].visibility] : 0);
  const bestOf = (some: Iterable<number>) =>
    [...some].filter((at) => merit(at) > 0).sort((a, b) => merit(b) - merit(a));

  const relevant = options.isOfChanges ? above(positions(({ change }) => change)) : new Set(nodes.keys());
  const exposed = positions(({ exposure }, at) => exposure >= EXPOSED && relevant.has(at));
  const isPublic = (at: number) => nodes[at]?.visibility !== "internal";
  const urgent = positions(({ site, exposure }, at) => exposure > 0 && relevant.has(at) && options.isUrgent(site));
  const chosen = new Set([...urgent, ...bestOf(exposed.filter(isPublic))]);
  const reached = below([...chosen]);
  const reach = (wanted: readonly number[], ways: (at: number) => readonly number[]) => {
    for (const at of wanted) {
      const [best] = reached.has(at) ? [] : ways(at);
      if (best === undefined) continue;
      chosen.add(best);
      for (const other of below([best])) reached.add(other);
    }
  };

  // A fault in an internal function counts only if its callers can cause it, so it is fuzzed through one if it can be.
  const least = chosen.size > 0 ? SURELY_EXPOSED : EXPOSED;
  const passesData = (at: number) => isPublic(at) && (nodes[at]?.exposure ?? 0) >= TAKES_DATA;
  const wayIn = (at: number) => [...bestOf([...above([at])].filter(passesData)), ...bestOf(above([at]))];
  reach(bestOf(exposed.filter((at) => (nodes[at]?.exposure ?? 0) >= least)), wayIn);
  // What takes no text or bytes may still take numbers and structs.
  if (options.isOfChanges)
    reach(
      positions(({ change }) => change === "within"),
      wayIn,
    );
  else if (chosen.size === 0) reach(bestOf(relevant), (at) => [at]);
  return [...chosen];
}

function worthOf({ lines, change, isInScope }: CodeNode, isOfChanges: boolean): number {
  if (!isOfChanges) return lines * (isInScope ? 1 : 0.3);
  return lines * (change === "within" ? 1 : change === "nearby" ? 0.02 : 0.001);
}

/** Orders targets by their exposure, and by the code that they reach and that neither an earlier run nor a better target covers. */
export function rankTargets(nodes: readonly CodeNode[], options: RankingOptions): Ranking {
  const worth = nodes.map((node) => worthOf(node, options.isOfChanges));
  const changed = nodes.flatMap(({ change, site, isInScope }, at) =>
    change === "within" ? [{ at, site, isInScope }] : [],
  );
  const candidates = candidatesIn(nodes, options);
  const waiting = candidates.slice(0, MOST_CANDIDATES).flatMap((at) => {
    const node = nodes[at];
    if (!node) return [];
    const uncovered = 1 - 0.75 * options.coveredBefore(node.site);
    const weight = node.exposure * BY_VISIBILITY[node.visibility] * uncovered * (options.isUrgent(node.site) ? 1e6 : 1);
    return [{ at, node, weight, reach: closure([at], (from) => nodes[from]?.calls), score: Number.POSITIVE_INFINITY }];
  });

  const targets: Ranked[] = [];
  const taken: typeof waiting = [];
  while (targets.length < options.most) {
    const best = waiting.shift();
    if (!best) break;
    // Scores only fall, so one that still leads once it is brought up to date is the best of all.
    best.score = best.weight * Math.sqrt([...best.reach].reduce((sum, at) => sum + (worth[at] ?? 0), 0));
    const ahead = waiting.findLastIndex(({ score }) => score > best.score) + 1;
    if (ahead > 0) {
      waiting.splice(ahead, 0, best);
      continue;
    }
    for (const at of best.reach) worth[at] = (worth[at] ?? 0) * LEFT_ONCE_REACHED;
    const changes = changed.filter(({ at }) => best.reach.has(at)).map(({ site }) => site);
    const { site, exposure, isRedefined = false } = best.node;
    const above = options.isUrgent(site) ? [] : taken.filter(({ reach }) => reach.has(best.at));
    targets.push({ site, exposure, isRedefined, changes, reachedBy: above.map(({ node }) => node.site) });
    taken.push(best);
  }

  const reached = closure(candidates, (at) => nodes[at]?.calls);
  const changes = {
    reached: changed.filter(({ at }) => reached.has(at)).map(({ site }) => site),
    unreached: changed.filter(({ at, isInScope }) => isInScope && !reached.has(at)).map(({ site }) => site),
  };
  return { targets, more: candidates.length - targets.length, changes };
}
