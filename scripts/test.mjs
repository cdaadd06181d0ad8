// `npm test` sets the machine up and runs every check. With --quick, it is `npm run check`.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { heading, printError, ROOT, run } from "./commands.mjs";
import { ensureDependencies } from "./dependencies.mjs";
import { ensureBrowser, ensureCodeServer } from "./editor-tools.mjs";
import { runMypy, runRuff } from "./python-checks.mjs";
import { countTests } from "./test-counts.mjs";
import { ensureToolchain, install } from "./toolchain.mjs";

/** @typedef {import("./test-counts.mjs").Tally} Tally */

/**
 * A step that returns a boolean counts as one check.
 * @typedef {{ title: string, quick?: boolean, run: () => Promise<boolean | Tally> }} Step
 */

/** @type {Step[]} */
const STEPS = [
  { title: "Toolchains", run: ensureToolchain },
  { title: "Test tools", run: ensureTestTools },
  { title: "Build", quick: true, run: () => run(process.execPath, ["esbuild.mjs"]) },
  { title: "Biome", quick: true, run: () => tool("biome", "check", "--error-on-warnings", ".") },
  { title: "Types", quick: true, run: () => tool("tsc", "-p", ".") },
  { title: "Types of the webview", quick: true, run: () => tool("tsc", "-p", "src/webview") },
  { title: "Types of the benchmarks and scripts", quick: true, run: () => tool("tsc", "-p", "bench") },
  { title: "Import rules", quick: true, run: () => tool("depcruise", "src") },
  { title: "Unused code", run: () => tool("knip") },
  { title: "Ruff", run: runRuff },
  { title: "mypy", run: runMypy },
  { title: "Quick tests", quick: true, run: () => vitest("quick") },
  { title: "Engine tests", run: () => vitest("engine") },
  { title: "Editor tests", run: () => vitest("editor") },
];

const options = process.argv.slice(2);
if (options.some((option) => option !== "--quick")) {
  console.error("The only option is --quick. To run some of the tests, use `npx vitest run PATH`.");
  process.exit(2);
}

const total = await runSteps(STEPS.filter((step) => step.quick || options.length === 0));
heading("Result");
for (const failure of total.failures) console.log(`FAILED ${failure.replace(ROOT, "")}`);
console.log(`${total.passed} passed, ${total.failures.length} failed`);
process.exitCode = total.failures.length === 0 ? 0 : 1;

/**
 * Runs every step, whatever became of those before it.
 * @param {Step[]} steps
 * @returns {Promise<Tally>}
 */
async function runSteps(steps) {
  try {
    await ensureDependencies();
  } catch (error) {
    printError(error);
    return { passed: 0, failures: ["Dependencies"] };
  }

  /** @type {Tally} */
  const tally = { passed: 0, failures: [] };
  for (const step of steps) {
    heading(step.title);
    const result = await step.run().catch((error) => {
      printError(error);
      return false;
    });
    if (result === true) tally.passed += 1;
    else if (result === false) tally.failures.push(step.title);
    else {
      tally.passed += result.passed;
      tally.failures.push(...result.failures);
    }
  }
  return tally;
}

/** Installs now, where sudo can ask for a password, what test workers could not install later. */
async function ensureTestTools() {
  /** @type {import("../src/process/toolchain/system-packages").SystemPackage[]} */
  const packages = [];
  if (spawnSync("dpkg-source", ["--version"]).status !== 0) packages.push({ name: "dpkg-source" });
  if (spawnSync("python3", ["-m", "pip", "--version"]).status !== 0) packages.push({ name: "pip" });
  if (["flex", "bison"].some((tool) => spawnSync(tool, ["--version"]).status !== 0))
    packages.push({ name: "flex and bison" });
  await install({ packages });
  console.log(await ensureBrowser());
  console.log(await ensureCodeServer());
  return true;
}

/**
 * Runs a program from node_modules.
 * @param {string} name
 * @param {string[]} args
 */
function tool(name, ...args) {
  return run(path.join(ROOT, "node_modules/.bin", name), args);
}

/** @param {string} project */
async function vitest(project) {
  const folder = mkdtempSync(path.join(tmpdir(), "faultline-report-"));
  const file = path.join(folder, "report.json");
  try {
    const reporters = ["--reporter=default", "--reporter=json", `--outputFile.json=${file}`];
    const exitedCleanly = await tool("vitest", "run", "--project", project, ...reporters);
    const report = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
    return countTests(project, report, exitedCleanly);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
