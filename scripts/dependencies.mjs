// This loads before `npm ci`: Node built-ins only.
import { readFileSync, statSync } from "node:fs";
import path from "node:path";
import { heading, ROOT, run } from "./commands.mjs";

/** Checks Node's version, and installs the npm packages unless they are up to date. */
export async function ensureDependencies() {
  const manifest = JSON.parse(readFileSync(path.join(ROOT, "package.json"), "utf8"));
  const oldest = manifest.engines.node.replace(">=", "");
  if (isOlder(process.versions.node, oldest)) {
    throw new Error(`This is Node ${process.versions.node}. Install Node ${oldest} or later.`);
  }
  if (dependenciesAreCurrent(ROOT)) return;

  heading("Installing npm packages");
  // Every package is a dev dependency, which npm leaves out when NODE_ENV is "production".
  // None needs its install script, and a native build would fail before the compilers are there.
  if (!(await run("npm", ["ci", "--include=dev", "--ignore-scripts"]))) {
    throw new Error("`npm ci` failed. Mend what it reports above, then try again.");
  }
}

/**
 * npm writes its own copy of the lock file last, so an interrupted install does not count.
 * @param {string} root
 */
export function dependenciesAreCurrent(root) {
  const installed = statSync(path.join(root, "node_modules/.package-lock.json"), {
    throwIfNoEntry: false,
  });
  const locked = statSync(path.join(root, "package-lock.json"));
  // `npm install NAME` saves the project's lock file a moment after its own copy.
  const sameInstallMs = 2000;
  return installed !== undefined && installed.mtimeMs + sameInstallMs >= locked.mtimeMs;
}

/**
 * Compares dotted version numbers.
 * @param {string} version
 * @param {string} other
 */
export function isOlder(version, other) {
  return version.localeCompare(other, "en", { numeric: true }) < 0;
}
