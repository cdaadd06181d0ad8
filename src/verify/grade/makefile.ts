import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { z } from "zod";
import { runProcess } from "../../process/run";
import { findSimulation } from "../../process/toolchain/simulation";
import { UserError } from "../../protocol/errors";
import type { RunContext } from "../../run/context";
import { assetPath } from "../../workspace/locations";
import { readText } from "../../workspace/text";

const TIMEOUT_MS = 60_000;
const OUTPUT_SHOWN = 1000;

/** What a Makefile hands to cocotb and exports to the tests, by name. */
export type MakeVariables = Record<string, string>;

export function isMakefile(file: string): boolean {
  return /^(GNUm|[Mm])akefile(\.\w+)?$|\.(mk|make)$/.test(path.basename(file));
}

/** Lets make itself evaluate a cocotb Makefile, so that its functions, conditions and includes all work. */
export async function evaluateMakefile(run: RunContext, file: string): Promise<MakeVariables> {
  const tools = await findSimulation();
  const absolute = run.workspace.absolute(file);
  const template = (name: string) => readText(assetPath("src/verify/grade/templates", name));
  // Make cannot include a file whose path has a space.
  const stand = await mkdtemp(path.join(tmpdir(), "faultline-"));
  try {
    await mkdir(path.join(stand, "makefiles"));
    for (const name of ["Makefile.sim", "Makefile.inc"]) await writeFile(path.join(stand, "makefiles", name), "");
    await writeFile(path.join(stand, "cocotb-config"), await template("cocotb-config"), { mode: 0o755 });
    await writeFile(path.join(stand, "show.mk"), await template("show.mk"));
    // Make takes a carriage return or a byte order mark for part of a word, so such a file is read from a clean copy.
    const text = await readText(absolute, file);
    const isClean = text === (await readFile(absolute, "utf8"));
    await writeFile(path.join(stand, "clean.mk"), text);
    // As a relative path, the folder's name has no space to break make's functions.
    const named = ["PWD=.", "CURDIR=.", ...(isClean ? [] : [`MAKEFILE_LIST=${path.basename(file)}`])];
    const env = {
      ...tools.env,
      PATH: [stand, tools.env.PATH].join(path.delimiter),
      COCOTB: stand,
      FAULTLINE_PYTHON: tools.python,
      MAKEFLAGS: "",
    };
    const own = isClean ? path.basename(file) : path.join(stand, "clean.mk");
    const result = await runProcess({
      command: "make",
      args: ["-s", "-f", own, "-f", path.join(stand, "show.mk"), ...named, "faultline-show"],
      cwd: path.dirname(absolute),
      env,
      timeoutMs: TIMEOUT_MS,
      signal: run.signal,
      reads: [...tools.reads, stand, path.dirname(absolute)],
      writes: [],
      sandbox: run.sandbox,
    });
    if (result.exitCode !== 0) {
      const said = result.stderr.replaceAll(path.join(stand, "clean.mk"), file).trim().slice(-OUTPUT_SHOWN);
      throw new UserError(`make cannot read ${file}:\n${said}\nCorrect it, or name the RTL and give --tests.`);
    }
    const all = z.record(z.string(), z.string()).parse(JSON.parse(result.stdout.trim().split("\n").at(-1) ?? ""));
    const ours: Record<string, string | undefined> = env;
    return Object.fromEntries(Object.entries(all).filter(([name, value]) => value.trim() && value !== ours[name]));
  } finally {
    await rm(stand, { recursive: true, force: true });
  }
}
