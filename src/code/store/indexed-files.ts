import { type Stats, statSync } from "node:fs";
import path from "node:path";
import { toPosix } from "../../workspace/file-listing";
import type { Workspace } from "../../workspace/workspace";
import { isInHiddenFolder, isProse, isSupporting } from "../file-roles";
import { languageOf } from "../languages";

const MAX_FILES = 50_000;
const MAX_FILE_BYTES = 2 * 1024 * 1024;
/** About 3.5 million lines. The index is held in a process that it shares with the editor. */
const MAX_TOTAL_BYTES = 128 * 1024 * 1024;
/** File times can be this coarse, so a newer file may change again and keep its time. */
const CLOCK_TICK_MS = 2000;

const OTHER_TEXT =
  /(\.(txt|cmake|mk|sh|tcl|ya?ml|toml|proto|cs|kt|swift|rb|php|lua|scala|vhdl?|s|asm)|(^|\/)Makefile)$/i;

export interface ChosenFile {
  path: string;
  absolute: string;
  size: number;
  /** Its inode, size and times, if they vouch for its content. */
  stamp: string | undefined;
}

type Candidate = Pick<ChosenFile, "path" | "absolute">;

/** Chooses what the index holds. Where not all fits, the product's source comes before its tests, and those before other text. */
export class IndexedFiles {
  private listing: { candidates: Candidate[]; consulted: [string, string | undefined][] } | undefined;

  constructor(private readonly workspace: Workspace) {}

  async choose(): Promise<{ chosen: ChosenFile[]; leftOut: string[] }> {
    const chosen: ChosenFile[] = [];
    const leftOut: string[] = [];
    let room = MAX_TOTAL_BYTES;
    for (const { path, absolute } of await this.candidates()) {
      const info = chosen.length < MAX_FILES ? infoOn(absolute) : undefined;
      if (info && info.size <= Math.min(MAX_FILE_BYTES, room)) {
        room -= info.size;
        chosen.push({ path, absolute, size: info.size, stamp: stampOf(info) });
      } else leftOut.push(path);
    }
    return { chosen, leftOut };
  }

  /** Applying the ignore rules takes far longer than a query, so it is done again only when a folder or a rule changed. */
  private async candidates(): Promise<Candidate[]> {
    const isUnchanged = ([file, stamp]: [string, string | undefined]) => stamp && stamp === stampOf(infoOn(file));
    if (this.listing?.consulted.every(isUnchanged)) return this.listing.candidates;

    const consulted: [string, string | undefined][] = [];
    const all = await this.workspace.listFiles({ consulted: (file) => consulted.push([file, stampOf(infoOn(file))]) });
    const listed = all.filter((file) => !isInHiddenFolder(file) || this.isInHiddenRoot(file));
    const sources = listed.filter(languageOf);
    const candidates = [
      ...sources.filter((file) => !isSupporting(file)),
      ...sources.filter(isSupporting),
      ...listed.filter((file) => isProse(file) || OTHER_TEXT.test(file)),
    ].map((file) => ({ path: file, absolute: path.resolve(this.workspace.root, file) }));
    this.listing = { candidates, consulted };
    return candidates;
  }

  /** A further root may itself lie in a hidden folder, which hides none of its files. */
  private isInHiddenRoot(file: string): boolean {
    const absolute = this.workspace.absolute(file);
    return this.workspace.roots.some(
      (root) => absolute.startsWith(root + path.sep) && !isInHiddenFolder(toPosix(path.relative(root, absolute))),
    );
  }
}

function infoOn(file: string): Stats | undefined {
  try {
    return statSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

function stampOf(info: Stats | undefined): string | undefined {
  if (!info) return "missing";
  if (info.ctimeMs > Date.now() - CLOCK_TICK_MS) return undefined;
  // Renaming a folder changes the times of no file in it.
  return `${info.ino} ${info.size} ${info.mtimeMs} ${info.ctimeMs}`;
}
