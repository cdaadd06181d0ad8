/** The parts of a source file that coverage is counted by. */

/** A function, or a declaration outside every function. */
export interface Unit {
  /** Qualified by its class or object. One without a name has that of the function around it. */
  name: string;
  /** What other code calls it. Empty if it runs only as a part of `parent`. */
  key: string;
  parent: number | undefined;
  start: number;
  line: number;
  endLine: number;
  /** The counter of its calls, if it is a function. */
  entry: number | undefined;
  /** Each with its counter. */
  lines: [line: number, counter: number][];
  branches: [line: number, counter: number][];
  /** The names that it mentions. A property's starts with a dot. */
  mentions: string[];
  /** Its literals, in base64. */
  words: string[];
  /** The classes of error that it documents. */
  documented: string[];
}

/** A file that has loaded. Its counters start at `base`. */
export interface CountedFile {
  file: string;
  base: number;
  units: Unit[];
}

/** The global array of counters, the function that is told of comparisons, and what stands for `base` until it is known. */
export const COUNTS = "__faultlineCounts";
export const COMPARE = "__faultlineCompare";
export const BASE = "$FL_BASE$";

const BUILT_IN = [Object, Array, String, Map, Set, RegExp, Promise, Function].map(({ prototype }) => prototype);

/** The units that `roots` can lead to, going by names. */
export function reachableUnits(files: readonly CountedFile[], roots: readonly Unit[]): Set<Unit> {
  const homes = new Map(files.flatMap(({ units }) => units.map((unit) => [unit, units] as const)));
  const byKey = new Map<string, Unit[]>();
  const children = new Map<Unit | undefined, Unit[]>();
  const add = <Key>(map: Map<Key, Unit[]>, key: Key, unit: Unit) =>
    map
      .set(key, map.get(key) ?? [])
      .get(key)
      ?.push(unit);
  for (const [unit, units] of homes) {
    const parent = units[unit.parent ?? -1];
    if (unit.key) add(byKey, unit.key, unit);
    // A table of functions is used as a whole.
    if (!unit.key || parent?.entry === undefined) add(children, parent, unit);
  }

  const reached = new Set(roots);
  for (const unit of reached) {
    for (const child of children.get(unit) ?? []) reached.add(child);
    for (const mention of unit.mentions) {
      const key = mention.replace(/^\./, "");
      if (key !== mention && BUILT_IN.some((prototype) => key in prototype)) continue;
      const named = byKey.get(key) ?? [];
      const near = named.filter((other) => homes.get(other) === homes.get(unit));
      for (const other of near.some(({ entry }) => entry !== undefined) ? near : named) reached.add(other);
    }
  }
  return reached;
}

/** Whether a file is the project's own code. */
export function isOwnFile(ownFolder: string, file: string): boolean {
  return file.startsWith(`${ownFolder}/`) && !/\/(?:node_modules|\.faultline)\//.test(file.slice(ownFolder.length));
}
