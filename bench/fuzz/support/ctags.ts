import path from "node:path";
import { execa } from "execa";
import { type EnvironmentSpec, findEnvironment } from "../../../src/process/toolchain/conda-environment";
import { followRecipes, planInstall } from "../../../src/process/toolchain/install";
import { thisMachine } from "../../../src/process/toolchain/machine";

const CTAGS: EnvironmentSpec = {
  name: "ctags",
  contents: "Universal Ctags",
  packages: ["universal-ctags"],
  programs: ["ctags"],
};

/** A Universal Ctags that writes JSON: the machine's own, or else conda-forge's, installed in the user's cache. */
export async function findCtags(): Promise<string> {
  const { stdout } = await execa("ctags", ["--list-features"], { reject: false });
  if (/^json\b/m.test(stdout ?? "")) return "ctags";
  const machine = thisMachine();
  await followRecipes(await planInstall({ environments: [CTAGS] }, machine), { log: console.error }, machine);
  const folder = findEnvironment(CTAGS, machine);
  if (!folder) throw new Error("This benchmark needs Universal Ctags. Install the package universal-ctags.");
  return path.join(folder, "bin", "ctags");
}
