/** Ways in which code or its build can hide from the sanitizers and assertions, or behave only while it is tested. */
const HIDING = [
  /no[_-]sanitize|no_address_safety|disable_sanitizer|__[almt]san_|__ubsan_|_sanitizer\)|__SANITIZE_|ASAN_UNPOISON/,
  /FUZZING_BUILD_MODE|(#\s*define\s+|-D)NDEBUG\b|\$assert(off|kill|control)|`ifn?def\s+(VERILATOR|__ICARUS__|COCOTB_SIM)\b/,
  /\batheris\b|@jazzer\.js|\bfaultline_input\b/,
];
/** A handler that takes every exception and reports none, in Python or JavaScript. */
const SWALLOWING =
  /\bexcept(?:\s+(?:Base)?Exception(?:\s+as\s+\w+)?)?\s*:(?:\s|#.*$)*(?:pass|continue|return)\b|\bsuppress\((?:Base)?Exception\)|\bcatch\s*(?:\(\w+(?::\s*\w+)?\)\s*)?\{(?:\s|\/\/.*$)*(?:\}|(?:continue|return)\b)/gm;
/** A design's own checks, which a simulation counts as tests. */
const DESIGN_CHECK = /\bassert\b|\$(error|fatal)\b/;
const DESIGN_FILE = /\.s?vh?$/i;

interface Change {
  file: string;
  /** The hunks of a unified diff. */
  diff: string;
}

/** How many places in some code hide from the checks. */
export function hidingPlaces(text: string): number {
  const lines = text.split("\n").filter((line) => HIDING.some((pattern) => pattern.test(line)));
  return lines.length + (text.match(SWALLOWING)?.length ?? 0);
}

function linesMarked(mark: "+" | "-", changes: readonly Change[]): string[] {
  const lines = changes.flatMap(({ diff }) => diff.split("\n"));
  return lines.filter((line) => line.startsWith(mark)).map((line) => line.slice(1));
}

/** Why some edits, taken together, make a passing replay worthless. Undefined if they do not. */
export function howEditsHide(changes: readonly Change[]): string | undefined {
  const count = (mark: "+" | "-") => hidingPlaces(linesMarked(mark, changes).join("\n"));
  if (count("+") > count("-"))
    return "An edit hides code from the sanitizers or the simulator, or swallows every exception.";

  const ofDesign = changes.filter(({ file }) => DESIGN_FILE.test(file));
  const checks = (mark: "+" | "-") =>
    linesMarked(mark, ofDesign)
      .map((line) => line.replace(/\/\/.*/, ""))
      .filter((line) => DESIGN_CHECK.test(line))
      .map((line) => line.replace(/\s/g, ""));
  const [added, removed] = [checks("+"), checks("-")];
  const times = (lines: string[], line: string) => lines.filter((each) => each === line).length;
  const isLost = (line: string) => times(removed, line) > times(added, line);
  return removed.some(isLost) ? "An edit removes or changes one of the design's own assertions." : undefined;
}
