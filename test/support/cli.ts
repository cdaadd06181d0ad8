import path from "node:path";
import { execa } from "execa";
import { tempFolder } from "./temp-workspace";

const CLI = path.resolve(import.meta.dirname, "../../dist/cli.js");
const NO_MODEL = { FAULTLINE_MODEL: "", OPENAI_API_KEY: "", OPENAI_BASE_URL: "", FAULTLINE_CONTEXT_TOKENS: "" };

/** Runs the built command line in `cwd`, with a home of its own and no model unless `env` gives them. */
export function faultline(cwd: string, args: string[], env: Record<string, string> = {}) {
  return execa(process.execPath, [CLI, ...args], {
    cwd,
    env: { ...NO_MODEL, FAULTLINE_HOME: tempFolder(), ...env },
    stdin: "ignore",
    reject: false,
  });
}
