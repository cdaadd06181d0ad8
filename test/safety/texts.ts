import fc from "fast-check";

export const RUNS = { seed: 1, numRuns: 200 };

/** Text made of a format's own pieces, in any order, which gets further into a parser than random letters do. */
export function soup(pieces: string): fc.Arbitrary<string> {
  const piece = fc.constantFrom(
    ...pieces.split("|"),
    " ",
    "\n",
    "\r\n",
    "\t",
    "é",
    "😀",
    "\0",
    "constructor",
    "__proto__",
  );
  return fc.array(piece, { maxLength: 40, size: "max" }).map((chosen) => chosen.join(""));
}

export const name = fc.stringMatching(/^x_[a-z]\w{0,8}$/);
export const line = fc.integer({ min: 1, max: 99_999 });
export const words = fc.stringMatching(/^[a-z]{2,8}( [a-z]{2,8}){0,4}$/);
export const pathTo = (extension: string) =>
  fc.stringMatching(/^(\/[a-z][\w é+-]{0,6}\w){1,4}$/).map((stem) => stem + extension);

export function holds<T>(arbitrary: fc.Arbitrary<T>, check: (value: T) => void): void {
  fc.assert(
    fc.property(arbitrary, (value) => void check(value)),
    RUNS,
  );
}
