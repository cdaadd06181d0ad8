// Running programs from the project's scripts. This loads before `npm ci`: Node built-ins only.
import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";

/** The repository's folder. */
export const ROOT = fileURLToPath(new URL("..", import.meta.url));

/** Ctrl-C, `kill` and a closed terminal. */
export const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

/**
 * Runs a program in the repository, on this terminal, and says whether it succeeded.
 * @param {string} command
 * @param {string[]} args
 * @returns {Promise<boolean>}
 */
export function run(command, args) {
  return new Promise((resolve) => {
    const child = spawn(command, args, { cwd: ROOT, stdio: "inherit" });
    child.on("error", (error) => {
      console.error(`Could not run ${command}: ${error.message}`);
      resolve(false);
    });
    child.on("exit", (code) => resolve(code === 0));
  });
}

/**
 * Says what starts now.
 * @param {string} title
 */
export function heading(title) {
  console.log(`\n== ${title}`);
}

/**
 * Prints a failure without its stack, which would hide the advice in it.
 * @param {unknown} error
 */
export function printError(error) {
  console.error(error instanceof Error ? error.message : String(error));
}
