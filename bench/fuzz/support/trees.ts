import { cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { assetPath } from "../../../src/workspace/locations";
import { debianSource } from "../../../test/support/third-party";

/** The maintainers' harnesses, corpora, dictionaries and crashing inputs, and dpkg's copies of patched files. */
const HIDDEN = /fuzz|corpus|corpora|crashers|\bafl|\.dict$|^\.pc\b/i;

/** A Debian source package. */
export interface Package {
  name: string;
  /** Taken as its authors released it, without Debian's patches. */
  unpatched?: true;
}

/** A change to one place in a file: the first `find` after the first `after`. */
export interface Edit {
  file: string;
  after?: string;
  find: string;
  replace: string;
}

/** The package as it unpacks. It is shared, and must not be changed. */
export function treeOf({ name, unpatched }: Package): Promise<string> {
  return debianSource(name, { patched: !unpatched });
}

/** Does some work in an empty folder, which is removed afterwards. */
export async function inScratch<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(path.join(tmpdir(), "faultline-bench-"));
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** A copy of the package for Faultline, without anything that its maintainers made for fuzzing. */
export async function workspaceOf(source: Package, scratch: string): Promise<string> {
  const [tree, copy] = [await treeOf(source), path.join(scratch, "workspace")];
  await cp(tree, copy, { recursive: true, filter: (file) => !HIDDEN.test(path.relative(tree, file)) });
  return copy;
}

/** Removes all that earlier runs learnt, and keeps what they compiled. */
export async function forgetRuns(workspace: string): Promise<void> {
  for (const name of ["corpus", "findings", "runs", "harnesses"])
    await rm(path.join(workspace, ".faultline", name), { recursive: true, force: true });
}

/** Where an edit applies. */
export async function locate(root: string, { file, after = "", find }: Edit) {
  const text = await readFile(path.join(root, file), "latin1");
  const at = text.includes(after) ? text.indexOf(find, text.indexOf(after)) : -1;
  if (at < 0) throw new Error(`${file} no longer has "${find}".`);
  return { text, at, line: text.slice(0, at).split("\n").length };
}

/** Makes an edit, and returns the function that undoes it. */
export async function applyEdit(root: string, edit: Edit): Promise<() => Promise<void>> {
  const { text, at } = await locate(root, edit);
  const file = path.join(root, edit.file);
  await writeFile(file, text.slice(0, at) + edit.replace + text.slice(at + edit.find.length), "latin1");
  return () => writeFile(file, text, "latin1");
}

export function benchFile(...names: string[]): string {
  return assetPath("bench/fuzz", ...names);
}
