import type { CallGraph } from "./call-graph";
import type { CodeSymbol } from "./outline";

/** A name that could mean more definitions than this leads to none. */
const MOST_GUESSES = 3;

/** A definition, and what it calls. */
export interface MappedSymbol extends CodeSymbol {
  path: string;
  /** Positions in the same list. */
  calls: number[];
  /** The names that it calls and that the workspace does not define, such as `recv`. */
  unresolved: string[];
}

/** The functions and macros that some files define, and all that those reach. */
export function callMapOf(graph: CallGraph, files: readonly string[]): MappedSymbol[] {
  const wanted = new Set(files);
  const queue = graph
    .names()
    .flatMap((name) => graph.named(name))
    .filter(({ file, symbol }) => wanted.has(file.path) && ["function", "method", "macro"].includes(symbol.kind));
  const positions = new Map(queue.map(({ symbol }, position) => [symbol, position]));
  const mapped: MappedSymbol[] = [];
  // An array's iterator also visits what is added on the way.
  for (const found of queue) {
    const edges = graph.callees(found);
    const targets = edges.flatMap(({ byName, targets }) => (byName && targets.length > MOST_GUESSES ? [] : targets));
    for (const target of targets)
      if (!positions.has(target.symbol)) positions.set(target.symbol, queue.push(target) - 1);
    mapped.push({
      ...found.symbol,
      path: found.file.path,
      calls: [...new Set(targets.flatMap(({ symbol }) => positions.get(symbol) ?? []))],
      unresolved: [...new Set(edges.filter((edge) => edge.targets.length === 0).map(({ call }) => call.name))],
    });
  }
  return mapped;
}
