/** A label such as `[PASS]`. Read as a set of letters, it would match `[FAIL]` too. */
const BRACKETED_WORD = /(?<!\\)\[([A-Za-z]{2,})\](?![\w*+?{])/g;
/** How Python and grep -P ask to ignore case. */
const IGNORE_CASE = "(?i)";

/** A pattern is plain text or a regular expression. What is no regular expression, like `*ERROR*`, is a wildcard. */
export function patternOccurs(pattern: string, output: string): boolean {
  if (output.includes(pattern)) return true;
  const ignoresCase = pattern.startsWith(IGNORE_CASE);
  const source = pattern.slice(ignoresCase ? IGNORE_CASE.length : 0).replace(BRACKETED_WORD, "\\[$1\\]");
  try {
    return new RegExp(source, ignoresCase ? "im" : "m").test(output);
  } catch {
    const pieces = pattern.split("*").filter((piece) => piece !== "");
    return new RegExp(pieces.map((piece) => piece.replace(/\W/g, "\\$&")).join(".*")).test(output);
  }
}
