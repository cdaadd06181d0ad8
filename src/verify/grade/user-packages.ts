import { existsSync } from "node:fs";
import path from "node:path";
import { findProgram, namesIn, thisMachine } from "../../process/toolchain/machine";
import { probe } from "../../process/toolchain/probe";

const ENVIRONMENT_NAMES = [".venv", "venv"];

/**
 * Where the user keeps the packages that their tests import, such as bus models: PYTHONPATH, a virtual environment in
 * one of `folders`, which an editor does not activate, and the python3 on PATH.
 */
export async function findUserPackages(folders: string[]): Promise<string[]> {
  const machine = thisMachine();
  const named = (machine.env.PYTHONPATH ?? "").split(path.delimiter).filter(Boolean);
  const virtual = folders
    .flatMap((folder) => ENVIRONMENT_NAMES.map((name) => path.join(folder, name, "lib")))
    .flatMap((lib) => namesIn(lib).map((version) => path.join(lib, version, "site-packages")));
  const python = findProgram("python3", machine);
  const said = python ? (await probe(python, ["-c", "import sys; print(*sys.path, sep='\\n')"], machine)).output : "";
  const installed = said.split("\n").filter((line) => /^\/.*\/(site|dist)-packages$/.test(line));
  return [...new Set([...named.map((each) => path.resolve(each)), ...virtual, ...installed])].filter(existsSync);
}
