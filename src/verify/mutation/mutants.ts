import type { Survivor } from "../../protocol/grade";
import { hashOf } from "../../workspace/hash";
import type { Sources } from "../design/design";
import { Code, type Span } from "./source/code";
import { constantNames, isConstant } from "./source/constants";
import { type Change, changesAt, type Edit } from "./source/operators";
import { findSites, type Site } from "./source/statements";
import { activeFiles } from "./source/tokens";

const CHANGE_LENGTH = 80;
const ID_LENGTH = 10;

export type Mutant = Omit<Survivor, "changedOutputs"> &
  Pick<Change, "form" | "edits"> & {
    /** Its module or package. */
    unit: string;
    /** The characters that it stands in for, and what it has in their place, on one line. */
    start: number;
    end: number;
    replacement: string;
    /** The lines on which a compiler's complaint may be its fault: those of its statement, or of its function. */
    firstLine: number;
    lastLine: number;
  };

/** Every mutant of the files' text, in their order. Whether each is elaborated, or compiles, is not yet known. */
export function findMutants(sources: Sources, texts: ReadonlyMap<string, string>): Mutant[] {
  const files = activeFiles(sources, texts).map((source) => new Code(source));
  const hasModule = (code: Code) => code.source.tokens.some(({ text }) => text === "module");
  const shared = files.filter((code) => !hasModule(code)).flatMap(constantNames);
  return files.flatMap((code) => mutantsOf(code, new Set([...shared, ...constantNames(code)])));
}

function mutantsOf(code: Code, constants: ReadonlySet<string>): Mutant[] {
  const { file, text } = code.source;
  const lineStarts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
  const lineAt = (offset: number) => lineNumber(lineStarts, offset);
  const twins = new Map<string, number>();

  const sites = findSites(code);
  // `always @* y = 0;` reads nothing and so never runs. It would, with a mutant's switch to read.
  const varies = ({ kind, value }: Site) => kind === "nonblocking" || !isConstant(code, value, constants);
  const running = new Set([undefined, ...sites.filter(varies).map(({ process }) => process)]);

  return sites.flatMap((site) => {
    if (!running.has(site.process)) return [];
    const statement = [file, site.unit, site.guard, code.words(site.whole)].join("\n");
    const twin = twins.get(statement) ?? 0;
    twins.set(statement, twin + 1);
    const blamed = site.routine ?? site.whole;

    return changesAt(code, site, constants).map(({ form, span, edits }) => {
      const [start, end] = [code.token(span.from).start, code.token(span.to - 1).end];
      const bare = withoutComments(code, span);
      const replacement = oneLine(applyEdits(bare, edits, start));
      const identity = [
        statement,
        twin,
        span.from - site.whole.from,
        span.to - span.from,
        replacement.replace(/ /g, ""),
      ];
      const diffStart = lineStarts[lineAt(Math.min(...edits.map((edit) => edit.start))) - 1] ?? 0;
      const diffEnd = lineStarts[lineAt(Math.max(...edits.map((edit) => edit.end)))] ?? text.length + 1;
      const before = text.slice(diffStart, diffEnd - 1);
      return {
        id: hashOf(identity.join("\n")).slice(0, ID_LENGTH),
        file,
        line: lineAt(edits[0]?.start ?? start),
        change: describeChange(oneLine(bare), form === "statement" ? "(removed)" : replacement),
        diff: `${before.replace(/^/gm, "-")}\n${applyEdits(before, edits, diffStart).replace(/^/gm, "+")}`,
        ...{ unit: site.unit, form, edits, start, end, replacement },
        firstLine: lineAt(code.token(blamed.from).start),
        lastLine: lineAt(code.token(blamed.to - 1).end),
      };
    });
  });
}

/** `text` begins at `offset` in the file that the edits count in. Edits at one place keep their order. */
export function applyEdits(text: string, edits: readonly Edit[], offset = 0): string {
  const pieces: string[] = [];
  let done = 0;
  for (const { start, end, text: replacement } of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    pieces.push(text.slice(done, start - offset), replacement);
    done = end - offset;
  }
  return pieces.join("") + text.slice(done);
}

/** A span's text, with blanks for all that lies between its tokens. */
function withoutComments(code: Code, span: Span): string {
  const tokens = code.tokensIn(span);
  return tokens.map(({ text, start }, index) => " ".repeat(start - (tokens[index - 1]?.end ?? start)) + text).join("");
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** Long sides are cut to the part that differs. */
function describeChange(before: string, after: string): string {
  let same = 0;
  while (same < before.length && before[same] === after[same]) same++;
  const from = Math.max(before.length, after.length) > CHANGE_LENGTH ? Math.max(0, same - CHANGE_LENGTH / 2) : 0;
  const cut = (side: string) =>
    `${from > 0 ? "…" : ""}${side.slice(from, from + CHANGE_LENGTH)}${side.length > from + CHANGE_LENGTH ? "…" : ""}`;
  return `${cut(before)} → ${cut(after)}`;
}

function lineNumber(lineStarts: number[], offset: number): number {
  let [low, high] = [0, lineStarts.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if ((lineStarts[middle] ?? 0) <= offset) low = middle;
    else high = middle;
  }
  return low + 1;
}
