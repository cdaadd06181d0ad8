import { stat } from "node:fs/promises";
import path from "node:path";
import type { Workspace } from "../workspace/workspace";
import { isInHiddenFolder, isSupporting } from "./file-roles";
import { languageOf } from "./languages";

const MAX_FILES = 20_000;
const MAX_FILE_BYTES = 2 * 1024 * 1024;
/** The index takes about fifteen times the size of its text, in a process that it shares with the editor. */
const MAX_TOTAL_BYTES = 48 * 1024 * 1024;
/** File times can be this coarse, so a newer file may change again and keep its time. */
const CLOCK_TICK_MS = 2000;

const PROSE = /(\.(md|markdown|rst|adoc)|(^|\/)README)$/i;
const OTHER_TEXT =
  /(\.(txt|cmake|mk|sh|tcl|ya?ml|toml|proto|cs|kt|swift|rb|php|lua|scala|vhdl?|s|asm)|(^|\/)Makefile)$/i;

/** Whether a file is a document with headings. */
export function isProse(file: string): boolean {
  return PROSE.test(file);
}

/**
 * Chooses what the index holds. Where not all fits, the product's source comes before its tests, and
 * those before other text. `stamps` has each chosen file's size and times, if they vouch for its content.
 */
export async function chooseFiles(
  workspace: Workspace,
  signal: AbortSignal | undefined,
): Promise<{ candidates: string[]; stamps: Map<string, string | undefined> }> {
  const listed = (await workspace.listFiles({ signal })).filter((file) => !isInHiddenFolder(file));
  const sources = listed.filter(languageOf);
  const candidates = [
    ...sources.filter((file) => !isSupporting(file)),
    ...sources.filter(isSupporting),
    ...listed.filter((file) => isProse(file) || OTHER_TEXT.test(file)),
  ];

  const first = candidates.slice(0, MAX_FILES);
  const settledBefore = Date.now() - CLOCK_TICK_MS;
  const infos = await Promise.all(first.map((file) => stat(path.resolve(workspace.root, file)).catch(() => undefined)));
  const stamps = new Map<string, string | undefined>();
  let room = MAX_TOTAL_BYTES;
  for (const [index, file] of first.entries()) {
    const info = infos[index];
    if (!info || info.size > Math.min(MAX_FILE_BYTES, room)) continue;
    room -= info.size;
    stamps.set(file, info.ctimeMs < settledBefore ? `${info.size} ${info.mtimeMs} ${info.ctimeMs}` : undefined);
  }
  return { candidates, stamps };
}
