import { z } from "zod";
import { hashOf } from "./hash";
import { readText } from "./text";
import type { Workspace } from "./workspace";

/** How many lines of code on each side of a line help to find it again. */
const NEIGHBOURS = 3;

/** A line of a file, with what finds it again after the file has been edited. */
export const anchorSchema = z.object({ file: z.string(), line: z.number(), around: z.array(z.string()) });
export type Anchor = z.infer<typeof anchorSchema>;

/** A text in which lines are marked, and found again. Blank lines, comment lines and spacing do not count. */
export class AnchoredText {
  readonly lines: readonly string[];
  private readonly code: { line: number; hash: string }[];

  constructor(source: string) {
    this.lines = source.split("\n");
    this.code = this.lines.flatMap((text, index) => {
      const words = text.replace(/\/\/.*|\s+/g, "");
      return words ? [{ line: index + 1, hash: hashOf(words).slice(0, 8) }] : [];
    });
  }

  /** Short hashes of a line and its neighbours. */
  around(line: number): string[] {
    const index = this.code.findIndex((each) => each.line === line);
    return index < 0 ? [] : this.windowAt(index);
  }

  /** The line whose surroundings are most as they were, and of several the nearest. It may itself have been edited. */
  findAgain({ line, around }: Omit<Anchor, "file">): number {
    if (this.around(line).join() === around.join()) return line;
    const likeness = (hash: string, at: number) =>
      hash && hash === around[at] ? (at === NEIGHBOURS ? NEIGHBOURS : 1) : 0;
    const [best] = this.code
      .map((each, index) => ({
        line: each.line,
        score: this.windowAt(index).reduce((sum, hash, at) => sum + likeness(hash, at), 0),
      }))
      .filter(({ score }) => score >= NEIGHBOURS)
      .sort((a, b) => b.score - a.score || Math.abs(a.line - line) - Math.abs(b.line - line));
    return best?.line ?? line;
  }

  /** Whether `line` has the code that the anchor's line had. */
  isUnchanged(line: number, { around }: Pick<Anchor, "around">): boolean {
    return this.around(line)[NEIGHBOURS] === around[NEIGHBOURS];
  }

  private windowAt(index: number): string[] {
    return Array.from({ length: 2 * NEIGHBOURS + 1 }, (_, at) => this.code[index - NEIGHBOURS + at]?.hash ?? "");
  }
}

/** The files on disk, each read once. One that cannot be read gives undefined. */
export class AnchoredFiles {
  private readonly texts = new Map<string, Promise<AnchoredText | undefined>>();

  constructor(private readonly workspace: Workspace) {}

  /** Those that have been asked for. */
  get names(): string[] {
    return [...this.texts.keys()];
  }

  text(file: string): Promise<AnchoredText | undefined> {
    const text =
      this.texts.get(file) ??
      readText(this.workspace.absolute(file)).then(
        (source) => new AnchoredText(source),
        () => undefined,
      );
    this.texts.set(file, text);
    return text;
  }

  async anchor({ file, line }: Omit<Anchor, "around">): Promise<Anchor> {
    return { file, line, around: (await this.text(file))?.around(line) ?? [] };
  }
}
