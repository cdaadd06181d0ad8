import { existsSync, lstatSync, readlinkSync, realpathSync, statSync } from "node:fs";
import path from "node:path";
import type { Ignore } from "ignore";
import { UserError } from "../protocol/errors";
import type { Host } from "../protocol/host";
import { type ListingOptions, listFolder, readIgnoreRules, toPosix } from "./file-listing";
import { isKeyFile, SECRET_FILES } from "./secret-files";
import { writeAtomic } from "./stored-files";
import { normaliseLineEnds, readText } from "./text";

const STATE_FOLDER = ".faultline";
const STATE_IGNORES = "# Builds and checkpoints. Harnesses, corpora and findings are worth keeping.\nbuild/\nruns/\n";
const MAX_LINK_DEPTH = 40;

/** Whether `file` is `folder` or lies under it. Compares the paths as they are written. */
export function isInside(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative !== ".." && !relative.startsWith(`..${path.sep}`) && !path.isAbsolute(relative);
}

/** Where a path leads once its links are followed, also when its end does not exist yet. */
export function realPath(file: string, depth = 0): string {
  if (existsSync(file)) return realpathSync.native(file);
  const parent = path.dirname(file);
  if (parent === file || depth > MAX_LINK_DEPTH) return file;
  const folder = realPath(parent, depth);
  const here = path.join(folder, path.basename(file));
  const isDanglingLink =
    existsSync(folder) && statSync(folder).isDirectory() && lstatSync(here, { throwIfNoEntry: false });
  return isDanglingLink ? realPath(path.resolve(folder, readlinkSync(here)), depth + 1) : here;
}

/** The folders that the user opened. A path is absolute or relative to `root`, whichever root it lies in. */
export class Workspace {
  readonly root: string;
  readonly roots: readonly string[];
  private readonly withheld = new Map<string, { stamp: number | undefined; rules: Ignore }>();

  constructor(private readonly host: Pick<Host, "roots" | "unsavedBuffers">) {
    this.roots = host.roots.map((root) => realPath(path.resolve(root)));
    const [root] = this.roots;
    if (!root) throw new UserError("Faultline works on a folder. Open the one that holds your code.");
    this.root = root;
  }

  /** The absolute form of a path that the user gave, which may lie anywhere. Links among its folders are resolved. */
  absolute(file: string): string {
    const resolved = path.resolve(this.root, file);
    return path.join(realPath(path.dirname(resolved)), path.basename(resolved));
  }

  /** The form that results and messages use, with forward slashes. */
  relative(file: string): string {
    return toPosix(path.relative(this.root, path.resolve(this.root, file))) || ".";
  }

  /** Like `absolute`, for a file or folder that must be there. */
  existing(file: string): string {
    const absolute = this.absolute(file);
    if (existsSync(absolute)) return absolute;
    const hint = path.isAbsolute(file) ? "Check the path." : `Check the path, which is relative to ${this.root}.`;
    throw new UserError(`${file} does not exist. ${hint}`);
  }

  /** The absolute form of a path that a model gave. Refuses one that leads outside or to a withheld file. */
  confine(file: string): string {
    const absolute = this.absolute(file);
    const target = realPath(absolute);
    if (!this.contains(target)) throw new UserError(`${file} is outside the workspace. Use a path inside it.`);
    if (this.isWithheld(absolute)) {
      throw new UserError(`${file} is withheld from models, as a secret or by .faultlineignore. Go on without it.`);
    }
    return absolute;
  }

  contains(absolute: string): boolean {
    return this.roots.some((root) => isInside(root, absolute));
  }

  /** Secrets, and what a root's `.faultlineignore` lists, are shown to no model. Nor is a link to one of them. */
  isWithheld(absolute: string): boolean {
    return [absolute, realPath(absolute)].some(this.withheldTest());
  }

  /** `isWithheld` for many paths: by the rules as they are now, and following no link. A folder's path ends in a slash. */
  withheldTest(): (absolute: string) => boolean {
    const rules = this.withheldRules();
    return (absolute) => this.withholds(absolute, rules);
  }

  /** Every file that is neither ignored nor withheld, as sorted relative paths. */
  async listFiles(options: ListingOptions = {}): Promise<string[]> {
    for (const root of this.roots) options.consulted?.(path.join(root, ".faultlineignore"));
    const rules = this.withheldRules();
    const mayFollow = (target: string): boolean => this.contains(target) && !this.withholds(target, rules);
    const listed = await Promise.all(this.roots.map((root) => listFolder(root, mayFollow, options)));
    const files = [...new Set(listed.flat())].filter((file) => !this.withholds(file, rules));
    return files.map((file) => this.relative(file)).sort();
  }

  /** The text of each file with unsaved changes in the editor, by absolute path. */
  unsavedBuffers(): Map<string, string> {
    const buffers = [...(this.host.unsavedBuffers?.() ?? [])];
    return new Map(buffers.map(([file, text]) => [this.absolute(file), normaliseLineEnds(text)]));
  }

  /** A file's text as the editor shows it, unsaved changes included. Confine a model's path first. */
  async readText(file: string): Promise<string> {
    const absolute = this.absolute(file);
    return this.unsavedBuffers().get(absolute) ?? (await readText(absolute, this.relative(absolute)));
  }

  /** A path in `.faultline/`. What lies under `build/` and `runs/` there stays out of git. */
  statePath(...segments: string[]): string {
    return path.join(this.root, STATE_FOLDER, ...segments);
  }

  async prepareStateFolder(): Promise<void> {
    const file = this.statePath(".gitignore");
    if (!existsSync(file)) await writeAtomic(file, STATE_IGNORES);
  }

  private withholds(absolute: string, rulesByRoot: readonly (readonly [string, Ignore])[]): boolean {
    if (isKeyFile(absolute)) return true;
    return rulesByRoot.some(([root, rules]) => {
      const relative = toPosix(path.relative(root, absolute));
      const slash = absolute.endsWith("/") ? "/" : "";
      return relative !== "" && isInside(root, absolute) && rules.ignores(relative + slash);
    });
  }

  private withheldRules(): (readonly [string, Ignore])[] {
    return this.roots.map((root) => {
      const file = path.join(root, ".faultlineignore");
      const stamp = statSync(file, { throwIfNoEntry: false })?.ctimeMs;
      let known = this.withheld.get(root);
      if (!known || known.stamp !== stamp) {
        // The built-in rules come last, so that a repository cannot lift them.
        known = { stamp, rules: readIgnoreRules([file], { ignorecase: true }).add(SECRET_FILES) };
        this.withheld.set(root, known);
      }
      return [root, known.rules];
    });
  }
}
