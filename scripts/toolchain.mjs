// Lets the scripts install things with the code behind `faultline doctor --install`.
import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { createRequire } from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { ROOT, STOP_SIGNALS } from "./commands.mjs";

/** @typedef {typeof import("./toolchain-entry")} Toolchain */

/** @type {Promise<Toolchain> | undefined} */
let loading;

/** The product's toolchain code. Node 20 cannot import TypeScript, so it is bundled first. */
export function loadToolchain() {
  loading ??= bundleAndLoad();
  return loading;
}

/** Installs what Fuzz and Verify lack, prints every check, and says whether all passed. */
export async function ensureToolchain() {
  const { installToolchain } = await loadToolchain();
  const report = await interruptibly(installToolchain);
  for (const { ok, title, detail } of report.checks) {
    console.log(`${ok ? "ok     " : "MISSING"} ${title}: ${detail}`);
  }
  return report.ok;
}

/**
 * Installs system packages or conda-forge environments. Callers then look for what they wanted.
 * @param {import("../src/process/toolchain/search").Needs} needs
 */
export async function install(needs) {
  const { followRecipes, planInstall, thisMachine } = await loadToolchain();
  const machine = thisMachine();
  const recipes = await planInstall(needs, machine);
  await interruptibly((options) => followRecipes(recipes, options, machine));
}

/**
 * The `bin` folder of a conda-forge environment in the user's cache, installed if need be.
 * @param {import("../src/process/toolchain/conda-environment").EnvironmentSpec} spec
 */
export async function ensureEnvironment(spec) {
  const { findEnvironment, thisMachine } = await loadToolchain();
  if (!findEnvironment(spec, thisMachine())) await install({ environments: [spec] });
  const folder = findEnvironment(spec, thisMachine());
  if (!folder) {
    throw new Error(
      `Could not install ${spec.contents}. That takes a way to reach conda-forge, and ` +
        "micromamba, mamba, conda or python3 with pip on PATH.",
    );
  }
  return path.join(folder, "bin");
}

/**
 * Installers run apart from the terminal, so Ctrl-C has to be passed on before this process ends.
 * @template Result
 * @param {(options: import("../src/process/toolchain/install").InstallOptions) => Promise<Result>} work
 */
async function interruptibly(work) {
  const stopping = new AbortController();
  const stop = () => stopping.abort();
  for (const name of STOP_SIGNALS) process.on(name, stop);
  try {
    return await work({ log: console.log, terminal: process.stdin.isTTY === true, signal: stopping.signal });
  } finally {
    for (const name of STOP_SIGNALS) process.off(name, stop);
    if (stopping.signal.aborted) process.exit(130);
  }
}

/** @returns {Promise<Toolchain>} */
async function bundleAndLoad() {
  const { build } = await import("esbuild");
  // One folder below the root, like dist/, so that the code finds its templates.
  const outfile = path.join(ROOT, ".cache", `toolchain-${randomUUID()}.cjs`);
  await build({
    entryPoints: [path.join(ROOT, "scripts/toolchain-entry.ts")],
    outfile,
    bundle: true,
    platform: "node",
    define: { "import.meta.url": JSON.stringify(pathToFileURL(outfile).href) },
    logLevel: "error",
  });
  try {
    return createRequire(import.meta.url)(outfile);
  } finally {
    await rm(outfile);
  }
}
