import { createHash } from "node:crypto";
import path from "node:path";
import { isUserError, UserError } from "../protocol/errors";
import { readText } from "../workspace/text";
import type { Workspace } from "../workspace/workspace";
import { CallGraph } from "./call-graph";
import { chunkCode, chunkText } from "./chunks";
import { chooseFiles, isProse } from "./indexed-files";
import { languageOf } from "./languages";
import type { CodeSymbol } from "./outline";
import { ParserThread } from "./parser-thread";
import type { SourceFile } from "./resolve";
import { type SearchHit, WordIndex } from "./word-index";

/** Above this average line length, a source file is minified or holds data. */
const MAX_AVERAGE_LINE = 400;
const FILES_AT_ONCE = 16;

interface Entry {
  /** Size and times on disk. Undefined where they cannot vouch for the content. */
  stamp: string | undefined;
  hash: string;
  source: SourceFile | undefined;
  /** Whether the word index holds this content. */
  searchable: boolean;
}

/** What an answer does not cover: files that are too large, minified, unreadable or too many. */
interface Coverage {
  skipped: string[];
}

/**
 * The symbols, calls and words of a workspace. Nothing is read until it is asked for, and each
 * question first catches up with the files and unsaved buffers that changed.
 */
export class CodeIndex {
  private readonly parser = new ParserThread();
  private readonly words = new WordIndex();
  private readonly entries = new Map<string, Entry>();
  private graph: CallGraph | undefined;
  private updates: Promise<unknown> = Promise.resolve();

  constructor(private readonly workspace: Workspace) {}

  /** The definitions in one file, ignored or not: in source order, outer before inner. */
  async symbolsIn(file: string): Promise<CodeSymbol[]> {
    if (!languageOf(file)) return [];
    const outline = await this.parser.outline(file, await this.workspace.readText(file));
    if (!outline)
      throw new UserError(`${this.workspace.relative(file)} could not be parsed. Split it into smaller files.`);
    return outline.symbols;
  }

  /** The definitions and passages that best match the words of `query`. */
  async search(query: string, topK: number, signal?: AbortSignal): Promise<Coverage & { hits: SearchHit[] }> {
    const skipped = await this.update(true, signal);
    return { hits: this.words.search(query, topK), skipped };
  }

  /** Who calls and instantiates what, as the files are now. */
  async callGraph(signal?: AbortSignal): Promise<Coverage & { graph: CallGraph }> {
    const skipped = await this.update(false, signal);
    const sources = [...this.entries.keys()].sort().flatMap((file) => this.entries.get(file)?.source ?? []);
    this.graph ??= new CallGraph(sources);
    return { graph: this.graph, skipped };
  }

  dispose(): Promise<void> {
    return this.parser.dispose();
  }

  /** Updates run one after another. One that is cancelled returns at once and keeps what it has done. */
  private update(withWords: boolean, signal: AbortSignal | undefined): Promise<string[]> {
    const update = this.updates.then(() => this.catchUp(withWords, signal));
    this.updates = update.catch(() => undefined);
    return new Promise((resolve, reject) => {
      const cancel = () => reject(signal?.reason);
      signal?.addEventListener("abort", cancel);
      update.then(resolve, reject).finally(() => signal?.removeEventListener("abort", cancel));
    });
  }

  private async catchUp(withWords: boolean, signal: AbortSignal | undefined): Promise<string[]> {
    const { candidates, stamps } = await chooseFiles(this.workspace, signal);
    for (const file of this.entries.keys()) if (!stamps.has(file)) this.forget(file);

    const wanted = withWords ? candidates : candidates.filter(languageOf);
    const chosen = wanted.filter((file) => stamps.has(file));
    const buffers = this.workspace.unsavedBuffers();
    for (let from = 0; from < chosen.length; from += FILES_AT_ONCE) {
      signal?.throwIfAborted();
      const batch = chosen.slice(from, from + FILES_AT_ONCE);
      await Promise.all(batch.map((file) => this.refresh(file, stamps.get(file), withWords, buffers)));
    }
    return wanted.filter((file) => !this.entries.has(file) || (languageOf(file) && !this.entries.get(file)?.source));
  }

  private async refresh(
    file: string,
    onDisk: string | undefined,
    withWords: boolean,
    buffers: Map<string, string>,
  ): Promise<void> {
    const absolute = path.resolve(this.workspace.root, file);
    const stamp = buffers.has(absolute) ? undefined : onDisk;
    let entry = this.entries.get(file);
    if (stamp && entry?.stamp === stamp && (entry.searchable || !withWords)) return;

    const text = buffers.get(absolute) ?? (await readIfText(absolute));
    if (text === undefined) return this.forget(file);
    const lines = text.split("\n");
    const hash = createHash("sha1").update(text).digest("base64");
    if (entry?.hash !== hash) {
      this.forget(file);
      const minified = text.length > MAX_AVERAGE_LINE * (lines.length + 10);
      entry = { stamp, hash, source: minified ? undefined : await this.parse(file, text), searchable: false };
      this.entries.set(file, entry);
      this.graph = undefined;
    }
    entry.stamp = stamp;
    if (withWords && !entry.searchable) {
      if (entry.source) await this.words.set(file, chunkCode(lines, entry.source.symbols));
      else if (!languageOf(file)) await this.words.set(file, chunkText(lines, isProse(file)));
      entry.searchable = true;
    }
  }

  private async parse(file: string, text: string): Promise<SourceFile | undefined> {
    const language = languageOf(file);
    const outline = language && (await this.parser.outline(file, text));
    return outline && { ...outline, path: file, language };
  }

  private forget(file: string): void {
    if (this.entries.delete(file)) this.graph = undefined;
    this.words.delete(file);
  }
}

async function readIfText(file: string): Promise<string | undefined> {
  try {
    return await readText(file);
  } catch (error) {
    if (isUserError(error)) return undefined;
    throw error;
  }
}
