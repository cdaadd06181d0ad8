import { randomBytes } from "node:crypto";
import { lstat, readdir, rename, rm, stat, writeFile } from "node:fs/promises";
import path from "node:path";
import { cacheFolder, namesIn, thisMachine } from "../process/toolchain/machine";
import { homeFolder } from "../workspace/locations";
import { realPath, type Workspace } from "../workspace/workspace";

const GB = 1024 ** 3;
const HOUR_MS = 3_600_000;
const CAP_BYTES = 2 * GB;
/** Touched at each trim, so that measuring a cache costs at most one walk an hour. */
const STAMP = ".trimmed";
const DISCARDED = ".discarded-";
/** This records which of the user's files Faultline wrote, and cannot be made again. */
const NOT_A_CACHE = "written";

/** A place that holds only what can be made again. */
export interface Cache {
  title: string;
  folder: string;
  capBytes: number;
  /** The files and folders that can each go without harm to the others. */
  entries(): string[];
}

function childrenOf(folder: string): string[] {
  // A link could lead anywhere, so it is removed and never entered.
  if (realPath(folder) !== folder) return [];
  return namesIn(folder)
    .filter((name) => name !== STAMP)
    .map((name) => path.join(folder, name));
}

/** The objects, programs and simulator builds in `.faultline/build`. */
export function workspaceCache(workspace: Workspace): Cache {
  const folder = path.join(realPath(workspace.statePath()), "build");
  const perDesign = ["designs", "mutants"].map((name) => path.join(folder, "verify", name));
  const entries = (): string[] =>
    childrenOf(folder)
      .filter((kind) => path.basename(kind) !== NOT_A_CACHE)
      .flatMap((kind) => (path.basename(kind).startsWith(DISCARDED) ? [kind] : childrenOf(kind)))
      .flatMap((entry) => (perDesign.includes(entry) ? childrenOf(entry) : [entry]));
  return { title: "Builds in this workspace", folder, capBytes: CAP_BYTES, entries };
}

/** The caches that all workspaces use. Installed toolchains and downloaded models are not among them. */
export function sharedCaches(): Cache[] {
  const toolCache = cacheFolder(thisMachine());
  const places = [
    { title: "Search indexes", folder: path.join(homeFolder(), "indexes") },
    { title: "Compiled simulator runtimes", folder: path.join(toolCache, "verilator") },
    { title: "Compiler cache of earlier versions", folder: path.join(toolCache, "ccache") },
  ];
  return places.map(({ title, folder: given }) => {
    const folder = realPath(given);
    return { title, folder, capBytes: CAP_BYTES, entries: () => childrenOf(folder) };
  });
}

/** The bytes in an entry, and when any part of it was last written or touched. */
async function measure(file: string): Promise<{ bytes: number; usedAt: number }> {
  const info = await lstat(file).catch(() => undefined);
  if (!info?.isDirectory()) return { bytes: info?.size ?? 0, usedAt: Math.max(info?.mtimeMs ?? 0, info?.atimeMs ?? 0) };
  const names = await readdir(file).catch(() => []);
  const parts = await Promise.all(names.map((name) => measure(path.join(file, name))));
  return parts.reduce((all, part) => ({ bytes: all.bytes + part.bytes, usedAt: Math.max(all.usedAt, part.usedAt) }), {
    bytes: 0,
    usedAt: info.mtimeMs,
  });
}

/** Moves an entry aside first, since one that a kill left half removed would pass for a finished build. */
async function discard(cache: Cache, entry: string): Promise<void> {
  const aside = path.join(cache.folder, DISCARDED + randomBytes(4).toString("hex"));
  await rename(entry, aside).catch(() => undefined);
  await rm(aside, { recursive: true, force: true, maxRetries: 3 });
}

/** Removes the least recently used entries until at most `keepBytes` are left. Returns the bytes freed. */
export async function shrink(cache: Cache, keepBytes: number, usedBefore = Number.POSITIVE_INFINITY): Promise<number> {
  const entries = await Promise.all(cache.entries().map(async (file) => ({ file, ...(await measure(file)) })));
  const total = entries.reduce((sum, { bytes }) => sum + bytes, 0);
  let freed = 0;
  for (const { file, bytes, usedAt } of entries.sort((a, b) => a.usedAt - b.usedAt)) {
    if ((keepBytes > 0 && total - freed <= keepBytes) || usedAt >= usedBefore) break;
    await discard(cache, file);
    freed += bytes;
  }
  return freed;
}

/** Holds a cache to its cap, sparing what was used in the last hour, since another run may still need it. */
export async function trim(cache: Cache): Promise<void> {
  const stamp = path.join(cache.folder, STAMP);
  const hourAgo = Date.now() - HOUR_MS;
  const trimmedAt = (await stat(stamp).catch(() => undefined))?.mtimeMs ?? 0;
  if (trimmedAt > hourAgo || cache.entries().length === 0) return;
  // A cache that cannot be trimmed is no reason to fail the run that came by.
  await shrink(cache, cache.capBytes, hourAgo)
    .then(() => writeFile(stamp, ""))
    .catch(() => undefined);
}
