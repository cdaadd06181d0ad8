import { statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { posix } from "node:path";
import { UserError } from "../../protocol/errors";
import { listSome } from "../../protocol/wording";
import type { Workspace } from "../../workspace/workspace";
import { emptyFilelist, type Filelist, readFilelist } from "./filelist";
import { RtlLibrary, VERILOG_FILE, VHDL_FILE } from "./rtl-library";
import { instantiatedNames } from "./rtl-text";

const NAMES_LISTED = 20;

export const VHDL_ADVICE = "Faultline simulates only Verilog; convert it first, as with `ghdl --synth --out=verilog`.";

/** Where a design starts: its top module, and the files that are compiled whatever it needs. */
export type Start = { top: string; list: Filelist; library: RtlLibrary };

/** Reads the file, filelist or folder that the user named, and settles on the top module. */
export async function findTop(workspace: Workspace, source: string, named: string | undefined): Promise<Start> {
  const given = workspace.relative(workspace.existing(source));
  const isFolder = statSync(workspace.absolute(given)).isDirectory();
  const list = await listSource(workspace, given);
  const library = new RtlLibrary(workspace, list);

  const modules = [];
  for (const file of list.files) {
    const { declarations } = await library.outline(file);
    modules.push(...declarations.filter(({ kind }) => kind === "module").map((module) => ({ ...module, file })));
  }
  if (modules.length === 0) {
    throw new UserError(`${given} has no Verilog module. Name the file, filelist or folder that holds the design.`);
  }

  // A testbench has no ports, and does not make the design that it tests a submodule.
  const designs = modules.some((module) => module.hasPorts) ? modules.filter((module) => module.hasPorts) : modules;
  const used = new Set(designs.flatMap(({ name, body }) => instantiatedNames(body).filter((each) => each !== name)));
  const roots = [...new Set(designs.map(({ name }) => name))].filter((name) => !used.has(name));
  // A file often holds its namesake and wrappers round it, but a folder's namesake may be any small part.
  const candidates = VERILOG_FILE.test(given) ? designs.map(({ name }) => name) : roots;
  const namesake = candidates.find((name) => name === posix.parse(given).name);
  const top = named ?? list.top ?? (roots.length === 1 ? roots[0] : namesake);
  if (top === undefined) {
    const choices = listed(roots.length > 0 ? roots : designs.map(({ name }) => name));
    throw new UserError(`${given} has several modules that could be the top: ${choices}. Choose one with --top.`);
  }

  const declaring = modules.filter(({ name }) => name === top).map(({ file }) => file);
  const topFile = declaring.find((file) => posix.parse(file).name === top) ?? declaring[0];
  if (topFile === undefined) {
    throw new UserError(`${given} has no module ${top}. Its modules: ${listed(modules.map(({ name }) => name))}.`);
  }
  // A folder also holds testbenches and other designs, so only what the top needs is compiled.
  return { top, library, list: isFolder ? { ...list, files: [topFile] } : list };
}

/** The Verilog files that a file, a filelist or a folder stands for. `given` is relative to the workspace. */
export async function listSource(workspace: Workspace, given: string): Promise<Filelist> {
  const isFolder = statSync(workspace.absolute(given)).isDirectory();
  const list = isFolder ? await listFolder(workspace, given) : await listFile(workspace, given);
  return { ...list, files: list.files.filter((file) => !VHDL_FILE.test(file)) };
}

async function listFolder(workspace: Workspace, folder: string): Promise<Filelist> {
  const inside = (file: string) => folder === "." || file.startsWith(`${folder}/`);
  const files = (await workspace.listFiles()).filter((file) => inside(file) && VERILOG_FILE.test(file));
  if (files.length > 0) return { ...emptyFilelist(), files };

  // The folder may be ignored by git, as generated RTL often is, or lie outside the workspace.
  const entries = await readdir(workspace.absolute(folder), { recursive: true });
  const unlisted = entries.map((entry) => posix.join(folder, entry)).filter((file) => VERILOG_FILE.test(file));
  return { ...emptyFilelist(), files: unlisted.sort() };
}

async function listFile(workspace: Workspace, file: string): Promise<Filelist> {
  if (/\.(f|fl|flist|filelist|files|vf|vc|lst|list)$|(^|\/)f(ile)?list(\.(?!s?v$)[^/]*)?$/i.test(file))
    return readFilelist(workspace, file);
  if (VHDL_FILE.test(file)) throw new UserError(`${file} is VHDL. ${VHDL_ADVICE}`);
  if (/\.scala$/i.test(file)) {
    throw new UserError(`${file} is Scala. Emit Verilog from your Chisel or SpinalHDL design, and verify that file.`);
  }
  return { ...emptyFilelist(), files: [file] };
}

function listed(names: string[]): string {
  return listSome(names, NAMES_LISTED);
}
