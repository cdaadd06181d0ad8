import { hash } from "node:crypto";
import { isUserError } from "../../protocol/errors";
import type { Workspace } from "../../workspace/workspace";
import { languageOf } from "../languages";
import type { ParserThread } from "../parser-thread";
import type { Digest } from "./digest-schema";
import { type ChosenFile, IndexedFiles } from "./indexed-files";
import type { FileRecord, RecordStore } from "./record-store";

/** One file is read while another is parsed. */
const LANES = 2;
/** Above this average line length, a source file is minified or holds data. */
const MAX_AVERAGE_LINE = 400;
const LINES_OF_GRACE = 10;

/** A file whose record is missing, or may be out of date. */
export interface Job extends ChosenFile {
  buffer: string | undefined;
  done?: Promise<void>;
}

export interface IndexedFile {
  path: string;
  digest: Digest;
}

/** Keeps the records in step with the workspace. A file counts only while its record is known to be current. */
export class Indexer {
  /** How many files were parsed, rather than found in the store. */
  parsed = 0;
  private readonly files: IndexedFiles;
  private chosen: ChosenFile[] = [];
  private leftOut: string[] = [];
  private jobs = new Map<string, Job>();
  private refreshes: Promise<unknown>;
  private background: Promise<void> | undefined;

  constructor(
    private readonly workspace: Workspace,
    private readonly store: RecordStore,
    private readonly parser: ParserThread,
    private readonly onChange: () => void,
  ) {
    this.files = new IndexedFiles(workspace);
    this.refreshes = store.load();
  }

  /** Finds what changed, and returns the work that is now to do. `buffers` is unsaved text by absolute path. */
  refresh(buffers: ReadonlyMap<string, string>): Promise<Job[]> {
    const refresh = this.refreshes.then(() => this.findJobs(buffers));
    this.refreshes = refresh.catch(() => undefined);
    return refresh;
  }

  /** Does these jobs ahead of the others. */
  finish(jobs: Job[]): Promise<void> {
    return inLanes(jobs, (job) => this.run(job));
  }

  /** Does every job, those that turn up meanwhile included. */
  finishAll(): Promise<void> {
    const drain = async () => {
      while (this.jobs.size > 0) {
        await this.finish([...this.jobs.values()]);
        await this.parser.shed();
      }
    };
    this.background ??= drain().finally(() => {
      this.background = undefined;
    });
    return this.background;
  }

  /** Replaces the partial outlines of some files with whole ones, unless their text has changed again. */
  async completeOutlines(files: string[], buffers: ReadonlyMap<string, string>): Promise<void> {
    await inLanes(files, async (path) => {
      const text = buffers.get(this.workspace.absolute(path)) ?? (await this.read(path));
      if (text === undefined) return;
      const outline = await this.parser.wholeOutline(path, text);
      const record = this.store.get(path);
      if (!outline || !record?.digest || record.hash !== hashOf(text)) return;
      this.store.set({ ...record, digest: { ...record.digest, outline } });
      this.onChange();
    });
  }

  progress(): { done: number; total: number } {
    return { done: this.chosen.length - this.jobs.size, total: this.chosen.length };
  }

  current(): IndexedFile[] {
    const files: IndexedFile[] = [];
    for (const { path } of this.chosen) {
      const digest = this.jobs.has(path) ? undefined : this.store.get(path)?.digest;
      if (digest) files.push({ path, digest });
    }
    return files;
  }

  /** The files that are too large, too many, minified or unreadable. */
  skipped(): string[] {
    const failed = this.chosen.filter(({ path }) => !this.jobs.has(path) && !this.store.get(path)?.digest);
    const named = failed.filter(({ absolute }) => !this.workspace.isWithheld(absolute));
    return [...this.leftOut, ...named.map(({ path }) => path)];
  }

  private async findJobs(buffers: ReadonlyMap<string, string>): Promise<Job[]> {
    ({ chosen: this.chosen, leftOut: this.leftOut } = await this.files.choose());
    const wanted = new Set(this.chosen.map(({ path }) => path));
    const gone = [...this.store.paths()].filter((file) => !wanted.has(file));
    for (const file of gone) this.store.delete(file);
    if (gone.length > 0) this.onChange();

    const earlier = this.jobs;
    this.jobs = new Map();
    for (const file of this.chosen) {
      const buffer = buffers.get(file.absolute);
      const stamp = buffer === undefined ? file.stamp : undefined;
      if (stamp && this.store.get(file.path)?.stamp === stamp) continue;
      const job = earlier.get(file.path);
      this.jobs.set(file.path, stamp && job?.stamp === stamp ? job : { ...file, stamp, buffer });
    }
    return [...this.jobs.values()];
  }

  /** Resolves once the file is current, by this job or by a later one that has replaced it. */
  private async run({ path }: Job): Promise<void> {
    for (let job = this.jobs.get(path); job; job = this.jobs.get(path)) {
      job.done ??= this.update(job);
      await job.done;
    }
  }

  private async update(job: Job): Promise<void> {
    const record = await this.recordOf(job);
    const latest = this.jobs.get(job.path);
    // While the file has a job, its record is only a guess that the job will check by its hash.
    if (latest && record) this.store.set(record);
    if (latest !== job) return;
    if (!record) this.store.delete(job.path);
    this.jobs.delete(job.path);
    this.onChange();
  }

  private async recordOf({ path, absolute, stamp, buffer }: Job): Promise<FileRecord | undefined> {
    // A key is known by its content, so a file that was listed may have become one.
    if (this.workspace.isWithheld(absolute)) return undefined;
    const text = buffer ?? (await this.read(path));
    if (text === undefined) return undefined;
    const record = { path, stamp, hash: hashOf(text), unsaved: buffer !== undefined };
    const known = this.store.get(path);
    if (known?.hash === record.hash) return { ...record, digest: known.digest };
    if (languageOf(path) && isMinified(text)) return record;
    this.parsed++;
    return { ...record, digest: await this.parser.digest(path, text) };
  }

  private async read(file: string): Promise<string | undefined> {
    try {
      return await this.workspace.readText(file);
    } catch (error) {
      if (isUserError(error)) return undefined;
      throw error;
    }
  }
}

async function inLanes<Item>(items: Item[], work: (item: Item) => Promise<void>): Promise<void> {
  const queue = items.values();
  const lane = async () => {
    for (const item of queue) await work(item);
  };
  await Promise.all(Array.from({ length: LANES }, lane));
}

function hashOf(text: string): string {
  return hash("sha1", text, "base64");
}

function isMinified(text: string): boolean {
  const fewestLines = Math.ceil(text.length / MAX_AVERAGE_LINE) - LINES_OF_GRACE;
  return fewestLines > 0 && text.split("\n", fewestLines).length < fewestLines;
}
