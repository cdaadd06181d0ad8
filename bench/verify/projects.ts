// Real RTL from PyPI, and the command line run on it as a user would, with no model.
import { cp, mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { execa } from "execa";
import type { VerifyReport } from "../../src/protocol/verify";
import { assetPath } from "../../src/workspace/locations";
import { pypiPackage } from "../../test/support/third-party";

/** `root` is the project's repository inside its package, and `rtl` is the folder of its own modules there. */
export type Project = { name: string; version: string; root: string; rtl: string };

export const SERV: Project = { name: "serv", version: "1.2.0.post146", root: "verilog", rtl: "rtl" };
export const IBEX: Project = { name: "ibex", version: "0.0.post2937", root: "system_verilog", rtl: "rtl" };
export const MOR1KX: Project = { name: "mor1kx", version: "5.2.post151", root: "verilog", rtl: "rtl/verilog" };

export async function folderOf({ name, version, root }: Project): Promise<string> {
  return path.join(await pypiPackage(`pythondata-cpu-${name}`, version), `pythondata_cpu_${name}`, root);
}

/** Gives `work` a temporary copy of a folder. */
export async function inCopyOf<T>(source: string, work: (folder: string) => Promise<T>): Promise<T> {
  const parent = await realpath(await mkdtemp(path.join(tmpdir(), "faultline-bench-")));
  try {
    const folder = path.join(parent, "workspace");
    await cp(source, folder, { recursive: true });
    return await work(folder);
  } finally {
    await rm(parent, { recursive: true, force: true });
  }
}

/** The report of `faultline verify`, or why there was none. */
export async function verify(cwd: string, args: string[]): Promise<VerifyReport | { refusal: string }> {
  const { stdout, stderr, exitCode } = await execa(
    process.execPath,
    [assetPath("dist/cli.js"), "verify", ...args, "--model", "none", "--json"],
    { cwd, env: { FAULTLINE_HOME: path.join(cwd, "../home") }, stdin: "ignore", reject: false },
  );
  return exitCode === 2 || stdout === "" ? { refusal: stderr.trim().split("\n").at(-1) ?? "" } : JSON.parse(stdout);
}
