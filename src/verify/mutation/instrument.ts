import { applyEdits, type Mutant } from "./mutants";

/** Outermost first, for mutants of the same span. */
const NESTING: Mutant["form"][] = ["statement", "truth", "value"];

/**
 * Puts every mutant into the files at once, each behind a condition that `isOn` writes from its place in the list.
 * Text is only added, and no line moves. The arms of `?:` take their width and sign from their surroundings, as
 * the original did, so with every condition false the design is the same.
 */
export function instrument(
  texts: ReadonlyMap<string, string>,
  mutants: readonly Mutant[],
  isOn: (index: number) => string,
): Map<string, string> {
  const outermostFirst = mutants
    .map((mutant, index) => ({ ...mutant, ...surround(mutant, isOn(index)) }))
    .sort((a, b) => a.start - b.start || b.end - a.end || NESTING.indexOf(a.form) - NESTING.indexOf(b.form));
  return new Map(
    [...texts].map(([file, text]) => {
      const own = outermostFirst.filter((mutant) => mutant.file === file);
      const closings = own.map(({ end, closing }) => ({ start: end, end, text: closing })).reverse();
      const openings = own.map(({ start, opening }) => ({ start, end: start, text: opening }));
      return [file, applyEdits(text, [...closings, ...openings])];
    }),
  );
}

/** A space goes before each closing bracket, since one ends an escaped name. */
function surround({ form, replacement }: Mutant, on: string): { opening: string; closing: string } {
  switch (form) {
    case "statement":
      return { opening: ` begin if (!${on}) `, closing: " end " };
    case "truth":
      return { opening: ` (!(${on} ? !(${replacement} ) : !(`, closing: " )))" };
    case "value":
      return { opening: ` (${on} ? (${replacement} ) : (`, closing: " ))" };
  }
}
