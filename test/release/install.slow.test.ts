// The command line as a user installs it. test/editor/walkthrough.e2e.test.ts does the same for the VSIX.
import { cpSync, existsSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { expect, it } from "vitest";
import { assetPath } from "../../src/workspace/locations";
import { tempCopy, tempFolder } from "../support/temp-workspace";
import { missingFrom } from "./run-time-files";

/** A user's shell has none of the variables with which `npm test` points at this checkout. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(package|lifecycle|config_local_prefix)|NODE_PATH)/.test(name),
  ),
);
const run = (cwd: string, program: string, ...args: string[]) => execa(program, args, { cwd, env, extendEnv: false });

/** Installs into a new project that holds the examples, and returns a way to run `npx faultline` there. */
async function installInProject(source: string) {
  const project = tempCopy(assetPath("examples"));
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

const FUZZ = ["fuzz", "sensor-log/sensor_log.c", "sensor_log_decode"];
const OVERFLOW = { verdict: "confirmed", kind: "stack-buffer-overflow", file: "sensor-log/sensor_log.c", line: 28 };

it("fuzzes and verifies from the tarball of npm pack", async () => {
  const folder = tempFolder();
  // The suite has built it already, and the git install shows that npm would.
  const { stdout } = await run(assetPath(), "npm", "pack", "--ignore-scripts", "--pack-destination", folder);
  const faultline = await installInProject(path.join(folder, stdout.trim().split("\n").at(-1) ?? ""));
  expect((await faultline(...FUZZ)).findings[0]).toMatchObject(OVERFLOW);
  const verified = await faultline("verify", "stream-stage/stream_stage.sv", "--set", "verify.simulator=icarus");
  expect(verified.findings[0]).toMatchObject({ verdict: "confirmed", file: "stream-stage/stream_stage.sv" });
});

it("builds itself when installed from a git URL, and fuzzes", async () => {
  const faultline = await installInProject(`git+${pathToFileURL(await repositoryOfCheckout())}`);
  expect((await faultline(...FUZZ)).findings[0]).toMatchObject(OVERFLOW);
});
