import { readdirSync } from "node:fs";
import path from "node:path";
import { ROOT, run } from "./commands.mjs";
import { ensureEnvironment, loadToolchain } from "./toolchain.mjs";

// Pinned to minor versions, since each new one finds new things to object to.
const PYTHON_CHECKERS = {
  name: "python-checks",
  contents: "Ruff and mypy",
  packages: ["ruff=0.16", "mypy=2.3"],
  programs: ["ruff", "mypy"],
};

const SHIPPED_PYTHON_FOLDERS = [
  "src/fuzz/languages/python/templates",
  "src/process/toolchain/templates",
  "src/verify/python",
  "src/verify/mutation/templates",
  "src/verify/ucagent/templates",
  "stages",
];

/** Lints all Python in the repository and checks its formatting. */
export async function runRuff() {
  const ruff = path.join(await ensureEnvironment(PYTHON_CHECKERS), "ruff");
  const linted = await run(ruff, ["check", "."]);
  const formatted = await run(ruff, ["format", "--check", "."]);
  return linted && formatted;
}

/** Checks the types of shipped Python, against the cocotb and pytest that it runs with. */
export async function runMypy() {
  const mypy = path.join(await ensureEnvironment(PYTHON_CHECKERS), "mypy");
  const { python } = await (await loadToolchain()).findSimulation();
  const files = SHIPPED_PYTHON_FOLDERS.flatMap((folder) =>
    readdirSync(path.join(ROOT, folder), { recursive: true, encoding: "utf8" })
      .filter((name) => name.endsWith(".py"))
      .map((name) => path.join(folder, name)),
  );
  return run(mypy, ["--python-executable", python, ...files]);
}
