import { rmSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import type { VerifyRequest } from "../../src/protocol/verify";
import { type SavedRun, SavedRuns } from "../../src/run/saved-runs";
import { writeAtomic } from "../../src/workspace/stored-files";
import { Workspace } from "../../src/workspace/workspace";
import { testApp } from "../app/test-app";
import { tempFolder } from "../support/temp-workspace";

function setUp() {
  const root = tempFolder({ "a.v": "" });
  const runs = new SavedRuns(new Workspace({ roots: [root] }));
  const begin = async (id: string, request: Partial<VerifyRequest> = {}, model = "none") => {
    const job = { mode: "verify", request: { ...request, source: "a.v" } } as const;
    const run: SavedRun = { id, job, title: "Verify a.v", sessionId: "gone", model, startedAt: Date.now() };
    await runs.begin(run);
    await writeAtomic(runs.checkpointFile(id), "{}");
    return run;
  };
  return { root, runs, begin, ids: async () => (await runs.resumable()).map(({ id }) => id).sort() };
}

test("a run can be resumed only once its process has let go of it", async () => {
  const { runs, begin, ids } = setUp();
  const run = await begin("a");
  expect(await ids()).toEqual([]);
  await runs.suspend(run);
  expect(await ids()).toEqual(["a"]);
});

test("a run that was killed before its first checkpoint can be resumed too", async () => {
  const { runs, begin, ids } = setUp();
  const run = await begin("a");
  rmSync(runs.checkpointFile("a"));
  await writeAtomic(
    path.join(runs.folder("a"), "run.json"),
    JSON.stringify({ version: 1, ...run, owner: { pid: 2 ** 30 } }),
  );
  expect(await ids()).toEqual(["a"]);
});

test("a finished run replaces unfinished attempts at the same work, and no others", async () => {
  const { runs, begin, ids } = setUp();
  await runs.suspend(await begin("same", { top: "a" }));
  await runs.suspend(await begin("other-folder", { top: "a", out: "elsewhere" }));
  await runs.suspend(await begin("other-model", { top: "a" }, "openai/x"));
  await runs.finish(await begin("last", { top: "a" }));
  expect(await ids()).toEqual(["other-folder", "other-model"]);
});

test("a resume is refused, and the run kept, when its model is gone or its design differs", async () => {
  const { root, runs, begin, ids } = setUp();
  await runs.suspend(await begin("a", { params: { W: "8" } }, "openai/x"));
  const { app } = testApp(root);
  await expect(app.resume("a")).rejects.toThrow(/began with openai\/x/);
  await expect(app.verify({ source: "a.v", params: { W: "2" } }, { resume: true })).rejects.toThrow(/another --param/);
  expect(await ids()).toEqual(["a"]);
});
