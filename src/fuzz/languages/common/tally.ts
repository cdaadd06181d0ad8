import type { FileCoverage } from "../../../protocol/coverage";
import type { Coverage, Site } from "../language";

const MOST_GAPS = 12;
const EXCERPT_BEFORE = 5;
const EXCERPT_AFTER = 6;
const LONGEST_LINE = 200;

/** What ran of one function. */
export interface CountedFunction extends Site {
  endLine: number;
  /** Each line that has code, with how often it ran. */
  lines: readonly (readonly [line: number, runs: number])[];
  branches: readonly { line: number; taken: boolean; runs?: number }[];
}

/** The last branch that went only one way before a function's longest stretch of missed lines, or else its first line. */
function stopBefore({ line, endLine, branches }: CountedFunction, lines: ReadonlyMap<number, number>): number {
  let longest = { start: line, length: 0 };
  for (let at = line, stretch = { start: line, length: 0 }; at <= endLine; at++) {
    if (lines.get(at)) stretch = { start: at + 1, length: 0 };
    else if (lines.has(at) && ++stretch.length > longest.length) longest = { ...stretch };
  }
  const blocking = branches.filter((branch) => !branch.taken && branch.line >= line && branch.line < longest.start);
  return Math.max(line, ...blocking.filter((branch) => lines.get(branch.line)).map((branch) => branch.line));
}

function missedIn({ lines }: CountedFunction): number {
  return lines.filter(([, runs]) => runs === 0).length;
}

function gapIn(counted: CountedFunction, source: string): Coverage["gaps"][number] {
  const lines = new Map(counted.lines);
  const stop = stopBefore(counted, lines);
  const text = source.split("\n", counted.endLine).map((code) => code.slice(0, LONGEST_LINE));
  const first = Math.max(counted.line, stop - EXCERPT_BEFORE);
  const excerpt = text
    .slice(first - 1, stop + EXCERPT_AFTER)
    .map((code, index) => `${lines.get(first + index) === 0 ? "-" : " "} ${first + index}: ${code}`);
  return {
    function: counted.function,
    file: counted.file,
    line: stop,
    missedLines: missedIn(counted),
    code: text[stop - 1]?.trim() ?? "",
    excerpt: excerpt.join("\n"),
  };
}

function byFile(functions: readonly CountedFunction[]): FileCoverage[] {
  return [...new Set(functions.map(({ file }) => file))].map((file) => {
    const own = functions.filter((counted) => counted.file === file);
    return {
      file,
      lines: [...new Map(own.flatMap(({ lines }) => lines))].sort(([a], [b]) => a - b),
      branches: [...new Set(own.flatMap(({ branches }) => branches))].map(
        ({ line, taken, runs = Number(taken) }): [number, number] => [line, runs],
      ),
    };
  });
}

/** Adds up the functions that a target can reach, and ranks their gaps. `textOf` takes a function's `file`. */
export async function tally(
  functions: readonly CountedFunction[],
  textOf: (file: string) => Promise<string>,
): Promise<Pick<Coverage, "lines" | "branches" | "gaps" | "files">> {
  const lines = functions.flatMap((counted) => counted.lines);
  const branches = functions.flatMap((counted) => counted.branches);
  const worst = functions
    .filter((counted) => missedIn(counted) > 0)
    .sort((a, b) => missedIn(b) - missedIn(a))
    .slice(0, MOST_GAPS);
  return {
    lines: { covered: lines.filter(([, runs]) => runs > 0).length, total: lines.length },
    branches: { covered: branches.filter(({ taken }) => taken).length, total: branches.length },
    gaps: await Promise.all(worst.map(async (counted) => gapIn(counted, await textOf(counted.file)))),
    files: byFile(functions),
  };
}
