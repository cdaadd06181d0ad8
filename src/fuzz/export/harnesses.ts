import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import path from "node:path";
import { UserError } from "../../protocol/errors";
import { EXPORT_LANGUAGES, type ExportLanguage } from "../../protocol/fuzz-export";
import { toPosix } from "../../workspace/file-listing";
import { isInside, type Workspace } from "../../workspace/workspace";
import { PLATFORMS } from "./platforms";

const SUPPORT_FILE = /^faultline(?:\b|_)/;
const LONGEST_NAME = 100;

/** A harness in `.faultline/harnesses`. */
export interface SavedHarness {
  /** Absolute. */
  path: string;
  /** The file and the function that it is for. */
  file: string;
  function: string;
  /** Undefined for one that cannot be exported. */
  language: ExportLanguage | undefined;
  /** Absolute. */
  corpus: string;
  /** Of its fuzzer. */
  name: string;
}

/** ClusterFuzz passes over a program whose name has any other character. */
const asName = (text: string): string =>
  text
    .replace(/%[\da-f]{2}|[^\w-]+/g, "_")
    .replace(/^[_-]+/, "")
    .slice(-LONGEST_NAME);

/** A name for each fuzzer: its function's, and where two share that, its file's too. */
export function fuzzerNames(harnesses: readonly { file: string; slug: string }[]): string[] {
  const short = harnesses.map(({ slug }) => asName(slug).toLowerCase());
  const taken = new Set<string>();
  return harnesses.map(({ file, slug }, index) => {
    const isShared = short.filter((other) => other === short[index]).length > 1;
    const stem = asName(isShared ? `${file}_${slug}` : slug) || "function";
    let name = `${stem}_fuzzer`;
    for (let count = 2; taken.has(name.toLowerCase()); count++) name = `${stem}_${count}_fuzzer`;
    taken.add(name.toLowerCase());
    return name;
  });
}

/** Every harness, in the order of their paths. */
export async function listHarnesses(workspace: Workspace): Promise<SavedHarness[]> {
  const folder = workspace.statePath("harnesses");
  const entries = await readdir(folder, { recursive: true, withFileTypes: true }).catch(() => []);
  const files = entries.filter((entry) => entry.isFile()).map((entry) => path.join(entry.parentPath, entry.name));
  const found = files.sort().flatMap((harness) => {
    const { name: slug, ext, dir } = path.parse(harness);
    const language = EXPORT_LANGUAGES.find((known) => PLATFORMS[known].extensions.includes(ext));
    // Faultline keeps a record beside each harness that it wrote. One that the user put there has none.
    const isHarness = existsSync(`${harness}.json`) || (language && !SUPPORT_FILE.test(slug));
    const file = toPosix(path.relative(folder, dir));
    return isHarness ? { path: harness, file, slug, language } : [];
  });
  const names = fuzzerNames(found);
  return found.map(({ slug, ...harness }, index) => ({
    ...harness,
    function: harness.language ? PLATFORMS[harness.language].functionOf(slug) : slug,
    corpus: workspace.statePath("corpus", harness.file, slug),
    name: names[index] ?? slug,
  }));
}

/** Those that are for one of these files, folders or functions. Each must have a harness. */
export function selectHarnesses(workspace: Workspace, all: SavedHarness[], only: readonly string[]): SavedHarness[] {
  if (all.length === 0)
    throw new UserError("There is no harness in .faultline/harnesses to export. Run `faultline fuzz` first.");
  const fits = (harness: SavedHarness, wanted: string) =>
    harness.function === wanted ||
    [harness.path, workspace.absolute(harness.file)].some((file) => isInside(workspace.absolute(wanted), file));
  const unmet = only.find((wanted) => !all.some((harness) => fits(harness, wanted)));
  if (unmet !== undefined)
    throw new UserError(`There is no harness for ${unmet}. Fuzz it first, or name what .faultline/harnesses holds.`);
  return only.length === 0 ? all : all.filter((harness) => only.some((wanted) => fits(harness, wanted)));
}
