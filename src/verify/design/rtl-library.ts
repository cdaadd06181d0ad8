import { readdir } from "node:fs/promises";
import { posix } from "node:path";
import { isUserError } from "../../protocol/errors";
import { readText } from "../../workspace/text";
import type { Workspace } from "../../workspace/workspace";
import { isFile } from "../files/find";
import type { Missing } from "../simulators/simulator";
import type { Filelist } from "./filelist";
import { type Outline, outline } from "./rtl-text";

export const VERILOG_FILE = /\.(s?v|vlog|verilog)$/i;
export const VHDL_FILE = /\.vhdl?$/i;
const HEADER_FILE = /\.(s?vh|svi|inc|h)$/i;
const NOT_DESIGN_FOLDER = /(^|\/)(tb|dv|tests?|bench|sim|formal|build|old|backup)\//i;

/** The workspace's RTL, read as it is needed, for finding what a design uses. */
export class RtlLibrary {
  private readonly texts = new Map<string, Promise<string>>();
  private readonly outlines = new Map<string, Outline>();
  private listing: Promise<string[]> | undefined;

  /** Besides the workspace, it searches beside `start`, which may be an ignored file or lie outside. */
  constructor(
    private readonly workspace: Workspace,
    private readonly start: Pick<Filelist, "files" | "includeDirs" | "libraries">,
  ) {}

  /** As saved on disk, since that is what a simulator run without Faultline would read. */
  text(file: string): Promise<string> {
    const text = this.texts.get(file) ?? readText(this.workspace.absolute(file), file);
    this.texts.set(file, text);
    return text;
  }

  /** Gives a generated file its text, which need not be on disk. */
  supply(file: string, text: string): void {
    this.texts.set(file, Promise.resolve(text));
    this.outlines.delete(file);
  }

  async outline(file: string): Promise<Outline> {
    const found = this.outlines.get(file) ?? outline(await this.text(file));
    this.outlines.set(file, found);
    return found;
  }

  /** The files that could supply what `user` is missing, likeliest first. */
  async providers(missing: Missing, user: string): Promise<string[]> {
    if (missing.kind === "include") return this.filesNamed(missing.name, user);
    const names = [missing.name, `${missing.name}_pkg`];
    const named = (await this.sources()).filter((file) => names.includes(posix.parse(file).name));
    const found = await this.declaring(missing, named);
    return found.length > 0 ? this.ranked(found, user) : this.everyProvider(missing, user);
  }

  /** The same, but it reads every source, even where a file is named after what is missing. */
  async everyProvider(missing: Missing, user: string): Promise<string[]> {
    return this.ranked(await this.declaring(missing, await this.sources()), user);
  }

  /** The files that a path written in `user` could mean, likeliest first. */
  async filesNamed(written: string, user: string): Promise<string[]> {
    const folders = [posix.dirname(user), ...this.start.includeDirs, "."];
    const direct = folders.map((folder) => posix.join(folder, written)).filter((file) => isFile(this.workspace, file));
    if (direct.length > 0) return direct;
    const ending = `/${posix.normalize(written).replace(/^(\.\.\/)+/, "")}`;
    const files = await this.files();
    return this.ranked(
      files.filter((file) => `/${file}`.endsWith(ending)),
      user,
    );
  }

  /** The files of any kind that have a module's name. */
  async namedAfter(name: string): Promise<string[]> {
    return (await this.files()).filter((file) => posix.parse(file).name === name);
  }

  /** The VHDL file that declares an entity, if there is one. */
  async vhdlEntity(name: string): Promise<string | undefined> {
    const entity = new RegExp(`\\bentity\\s+${name.replaceAll("$", "\\$")}\\s+is\\b`, "i");
    for (const file of (await this.files()).filter((each) => VHDL_FILE.test(each))) {
      if (entity.test(await this.text(file).catch(() => ""))) return file;
    }
    return undefined;
  }

  private async declaring({ kind, name }: Missing, files: string[]): Promise<string[]> {
    const found: string[] = [];
    for (const file of files) {
      try {
        if (!(await this.text(file)).includes(name)) continue;
        const { declarations, macros } = await this.outline(file);
        const declares = declarations.some((each) => each.kind === kind && each.name === name);
        if (kind === "macro" ? macros.includes(name) : declares) found.push(file);
      } catch (error) {
        // An unreadable file elsewhere in the workspace is no reason to stop.
        if (!isUserError(error)) throw error;
      }
    }
    return found;
  }

  private ranked(files: string[], user: string): string[] {
    const listed = [...this.start.libraries, ...this.start.includeDirs];
    const score = (file: string) =>
      (listed.includes(file) || listed.includes(posix.dirname(file)) ? 1000 : 0) +
      sharedFolders(file, user) * 10 -
      (NOT_DESIGN_FOLDER.test(file) ? 5 : 0) -
      file.split("/").length / 100;
    return [...files].sort((a, b) => score(b) - score(a));
  }

  private async sources(): Promise<string[]> {
    return (await this.files()).filter((f) => VERILOG_FILE.test(f) || (HEADER_FILE.test(f) && !f.endsWith(".h")));
  }

  private files(): Promise<string[]> {
    this.listing ??= this.list();
    return this.listing;
  }

  private async list(): Promise<string[]> {
    const { files, includeDirs, libraries } = this.start;
    const folders = new Set([...files.map(posix.dirname), ...includeDirs, ...libraries]);
    const nearby = await Promise.all(
      [...folders].map(async (folder) => {
        if (isFile(this.workspace, folder)) return [folder];
        return (await readdir(this.workspace.absolute(folder))).map((name) => posix.join(folder, name));
      }),
    );
    return [...new Set([...(await this.workspace.listFiles()), ...nearby.flat().sort()])];
  }
}

function sharedFolders(a: string, b: string): number {
  const ours = a.split("/").slice(0, -1);
  const theirs = b.split("/");
  const firstDifference = ours.findIndex((folder, index) => folder !== theirs[index]);
  return firstDifference < 0 ? ours.length : firstDifference;
}
