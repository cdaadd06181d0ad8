import { cpSync, existsSync, mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll } from "vitest";
import { runFuzz } from "../../src/fuzz/run";
import type { FuzzRequest } from "../../src/protocol/fuzz";
import { tempFolder } from "../support/temp-workspace";
import { type TestRunOptions, testRun } from "../support/test-run";

/** A run that finds its bug ends there, so a generous time costs nothing and keeps a busy machine from missing it. */
export const UNTIL_FOUND = 120;
const BRIEFLY = 1;

/** Agrees to the download of a language's engine, on a machine that does not have it yet. */
export const installingHost: TestRunOptions["host"] = {
  approve: async ({ kind }) => ({ answer: kind === "download" ? "approved" : "rejected" }),
};

export const PRELUDE =
  "#include <assert.h>\n#include <stdint.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n";

export const FIXTURES = path.join(import.meta.dirname, "fixtures");

/**
 * A workspace that the tests of one file use in turn, so that they compile and link the same code once. The function
 * that it returns empties it of all but the build cache, and fills it with some files or with a copy of a folder.
 */
export function reusedWorkspace(): (files: Parameters<typeof tempFolder>[0] | string) => string {
  const root = realpathSync(mkdtempSync(path.join(tmpdir(), "faultline test-")));
  const remove = (file: string) => rmSync(file, { recursive: true, force: true, maxRetries: 3 });
  const empty = (folder: string, kept: string) => {
    for (const name of existsSync(folder) ? readdirSync(folder) : [])
      if (name !== kept) remove(path.join(folder, name));
  };
  afterAll(() => remove(root));
  return (files) => {
    empty(root, ".faultline");
    empty(path.join(root, ".faultline"), "build");
    cpSync(typeof files === "string" ? files : tempFolder(files), root, { recursive: true });
    return root;
  };
}

export async function fuzzIn(root: string, request: FuzzRequest, options: TestRunOptions = {}) {
  const run = testRun(root, options);
  return { run, ...(await runFuzz(run, { time: BRIEFLY, seed: 1, ...request })) };
}
