import { bugsFile, rtlFileNamed } from "../evidence/bugs";
import { hashOf, readIfPresent } from "../files/find";
import type { Job } from "../job";
import { parseBugRecords, withLocation } from "../tags/bug-records";

/** How many lines of code on each side of a line help to find it again. */
const NEIGHBOURS = 3;

/**
 * Returns bugs.md with each Location moved to where its code has gone since the last call, and notes the code round
 * each for the next. A Location that somebody has rewritten meanwhile is taken as it is.
 */
export async function followLocations(job: Job): Promise<string> {
  const { workspace } = job.run;
  let markdown = (await readIfPresent(workspace, bugsFile(job))) ?? "";
  const noted = new Map(Object.entries(job.record.locations));
  job.record.locations = {};
  for (const record of parseBugRecords(markdown).records) {
    const file = rtlFileNamed(job, record.location.file);
    const source = file && (await readIfPresent(workspace, file));
    if (!source) continue;
    const before = noted.get(record.name);
    const isAsNoted = before?.file === file && before?.line === record.location.line;
    const line = isAsNoted ? findAgain(source, before) : record.location.line;
    markdown = withLocation(markdown, record, line);
    job.record.locations[record.name] = { file, line, around: codeAround(source, line) };
  }
  await job.record.save();
  return markdown;
}

/** Short hashes of a line and its neighbours. Blank lines, comment lines and spacing do not count. */
export function codeAround(source: string, line: number): string[] {
  const code = codeOf(source);
  const index = code.findIndex((each) => each.line === line);
  return index < 0 ? [] : windowAt(code, index);
}

/** The line whose surroundings are most as they were, and of several the nearest. It may itself have been edited. */
export function findAgain(source: string, { line, around }: { line: number; around: string[] }): number {
  const code = codeOf(source);
  const likeness = (hash: string, at: number) =>
    hash && hash === around[at] ? (at === NEIGHBOURS ? NEIGHBOURS : 1) : 0;
  const [best] = code
    .map((each, index) => ({
      ...each,
      score: windowAt(code, index).reduce((sum, hash, at) => sum + likeness(hash, at), 0),
    }))
    .filter(({ score }) => score >= NEIGHBOURS)
    .sort((a, b) => b.score - a.score || Math.abs(a.line - line) - Math.abs(b.line - line));
  return best?.line ?? line;
}

type CodeLine = { line: number; hash: string };

function codeOf(source: string): CodeLine[] {
  return source.split("\n").flatMap((text, index) => {
    const words = text.replace(/\/\/.*|\s+/g, "");
    return words ? [{ line: index + 1, hash: hashOf(words).slice(0, 8) }] : [];
  });
}

function windowAt(code: CodeLine[], index: number): string[] {
  return Array.from({ length: 2 * NEIGHBOURS + 1 }, (_, at) => code[index - NEIGHBOURS + at]?.hash ?? "");
}
