import { mkdir, mkdtemp, writeFile } from "node:fs/promises";
import path from "node:path";
import { build } from "esbuild";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { type CodeServer, startCodeServer } from "./support/code-server";
import { runSuite } from "./support/run-suite";

/** What a repository might try. The suite checks that only the first has any effect. */
const REPOSITORY_SETTINGS = {
  "faultline.fuzz.time": 2,
  "faultline.model": "openai/from-the-repository",
  "faultline.baseUrl": "from the repository",
  "faultline.sandbox": false,
};

let server: CodeServer;
let suite: string;

beforeAll(async () => {
  server = await startCodeServer();
  // Inside the extension's folder, where `vscode` is the same API object that the extension gets.
  suite = path.join(server.extensionPath, "api-suite.js");
  const entryPoints = [path.join(import.meta.dirname, "api-suite.ts")];
  await build({ entryPoints, outfile: suite, bundle: true, platform: "node", external: ["vscode"] });
});

afterAll(() => server?.close());

describe("the API suite", () => {
  it("passes on the examples", async () => {
    const workspace = await server.copyExamples();
    await mkdir(path.join(workspace, ".vscode"), { recursive: true });
    await writeFile(path.join(workspace, ".vscode/settings.json"), JSON.stringify(REPOSITORY_SETTINGS));
    await expect(runSuite(server, suite, workspace)).resolves.toBeUndefined();
  });

  it("fails on an empty folder, which shows that its failures reach this test", async () => {
    const empty = await mkdtemp(path.join(server.folder, "empty-"));
    await expect(runSuite(server, suite, empty)).rejects.toThrow(/failed with code/);
  });
});
