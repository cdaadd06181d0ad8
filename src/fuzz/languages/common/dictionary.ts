const MOST_WORDS = 600;
const LONGEST_WORD = 32;

/** A libFuzzer dictionary of the first words that are short enough. Empty if none is, and libFuzzer refuses that. */
export function dictionaryText(words: readonly Buffer[]): string {
  const usable = words.filter(({ length }) => length > 0 && length <= LONGEST_WORD);
  return [...new Set(usable.map((word) => word.toString("hex")))]
    .slice(0, MOST_WORDS)
    .map((hex) => `"${hex.replace(/../g, "\\x$&")}"\n`)
    .join("");
}
