import { distance } from "fastest-levenshtein";

const MOST_SUGGESTIONS = 5;

/** The candidates that `wanted` may be a misspelling or a part of, nearest first. */
export function nearNames(wanted: string, candidates: string[], keyOf = (name: string) => name): string[] {
  const target = wanted.toLowerCase();
  const tolerance = Math.max(1, Math.floor(target.length / 4));
  return [...new Set(candidates)]
    .map((name) => {
      const key = keyOf(name).toLowerCase();
      const edits = distance(target, key);
      return { name, edits, isNear: edits <= tolerance || (target.length > 2 && key.includes(target)) };
    })
    .filter(({ isNear }) => isNear)
    .sort((a, b) => a.edits - b.edits)
    .slice(0, MOST_SUGGESTIONS)
    .map(({ name }) => name);
}
