// The command line as a user installs it. test/editor/walkthrough.e2e.test.ts does the same for the VSIX.
import { cpSync, existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { expect, it } from "vitest";
import { assetPath } from "../../src/workspace/locations";
import { tempFolder } from "../support/temp-workspace";
import { missingFrom } from "./run-time-files";

const PROJECT = {
  "last.c": "#include <stddef.h>\nint last(const char *data, size_t size) {\n  return data[size];\n}\n",
  "stage.sv": readFileSync(assetPath("examples/stream-stage/stream_stage.sv")),
};
/** With no function named, it needs the index's workers and grammars too. */
const FUZZ = ["fuzz", "last.c"];
const OVERFLOW = { verdict: "confirmed", kind: "heap-buffer-overflow", file: "last.c", line: 3 };

/** A user's shell has none of the variables with which `npm test` points at this checkout. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(package|lifecycle|config_local_prefix)|NODE_PATH)/.test(name),
  ),
);
const run = (cwd: string, program: string, ...args: string[]) => execa(program, args, { cwd, env, extendEnv: false });

/** Installs into a new project, and returns a way to run `npx faultline` there. */
async function installInProject(source: string) {
  const project = tempFolder(PROJECT);
  await run(project, "npm", "install", "--prefix", project, "--prefer-offline", "--no-audit", source);
  expect(missingFrom(path.join(project, "node_modules/faultline"))).toEqual([]);
  return async (...args: string[]) => {
    const all = ["--no", "faultline", ...args, "--model", "none", "--json"];
    const { exitCode, stdout, stderr } = await run(project, "npx", ...all).catch((failure) => failure);
    expect(exitCode, stderr).toBe(1);
    return JSON.parse(stdout);
  };
}

/** A repository of the checkout as it is now, with nothing built. */
async function repositoryOfCheckout(): Promise<string> {
  const repository = path.join(tempFolder(), "faultline");
  const { stdout } = await run(assetPath(), "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  for (const file of stdout.split("\0")) {
    const wanted = file && file !== "node_modules" && existsSync(assetPath(file));
    if (wanted) cpSync(assetPath(file), path.join(repository, file));
  }
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"];
  for (const args of [["init"], ["add", "."], [...author, "commit", "-m", "All"]])
    await run(repository, "git", ...args);
  return repository;
}

it("fuzzes and verifies from the tarball of npm pack", async () => {
  const folder = tempFolder();
  // The suite has built it already, and the git install shows that npm would.
  const { stdout } = await run(assetPath(), "npm", "pack", "--ignore-scripts", "--pack-destination", folder);
  const faultline = await installInProject(path.join(folder, stdout.trim().split("\n").at(-1) ?? ""));
  expect((await faultline(...FUZZ)).findings[0]).toMatchObject(OVERFLOW);
  const verified = await faultline("verify", "stage.sv", "--set", "verify.simulator=icarus");
  expect(verified.findings[0]).toMatchObject({ verdict: "confirmed", file: "stage.sv" });
});

it("builds itself when installed from a git URL, and fuzzes", async () => {
  const faultline = await installInProject(`git+${pathToFileURL(await repositoryOfCheckout())}`);
  expect((await faultline(...FUZZ)).findings[0]).toMatchObject(OVERFLOW);
});
