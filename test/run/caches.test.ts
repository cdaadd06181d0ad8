import { readdirSync, symlinkSync, utimesSync } from "node:fs";
import path from "node:path";
import { expect, test, vi } from "vitest";
import { trim, workspaceCache } from "../../src/run/caches";
import { SavedRuns } from "../../src/run/saved-runs";
import { Workspace } from "../../src/workspace/workspace";
import { testApp } from "../app/test-app";
import { filesIn } from "../safety/projects";
import { tempFolder } from "../support/temp-workspace";

const TEN_BYTES = "0123456789";
const filled = (names: string[]) => Object.fromEntries(names.map((name) => [name, TEN_BYTES]));

test("a cache over its cap loses what was used longest ago, but nothing from the last hour", async () => {
  const hoursAgo = { "a.o": 2, "b.o": 50, "c.o": 3, "d.o": 0, "e.o": 0 };
  const left = async (capBytes: number) => {
    const root = tempFolder(filled(Object.keys(hoursAgo).map((name) => `.faultline/build/objects/${name}`)));
    const objects = path.join(root, ".faultline/build/objects");
    for (const [name, hours] of Object.entries(hoursAgo)) {
      const time = new Date(Date.now() - hours * 3_600_000);
      utimesSync(path.join(objects, name), time, time);
    }
    await trim({ ...workspaceCache(new Workspace({ roots: [root] })), capBytes });
    return readdirSync(objects);
  };
  expect(await left(50)).toEqual(Object.keys(hoursAgo));
  expect(await left(30)).toEqual(["a.o", "d.o", "e.o"]);
  expect(await left(5)).toEqual(["d.o", "e.o"]);
});

test("Clean empties the caches, keeps all else, follows no link, and spares a run that is going", async () => {
  const state = (names: string[]) => names.map((name) => `.faultline/${name}`);
  const kept = state(["build/written/a.json", "corpus/a/b", "findings/a/input", "harnesses/a.c", "runs/a/run.json"]);
  const root = tempFolder(filled([...kept, ...state(["build/objects/a.o", "build/verify/designs/a/b/sim"])]));
  const tools = tempFolder(filled(["faultline/verilator/runtime-1/a.o", "faultline/environments/a/python"]));
  const elsewhere = tempFolder(filled(["precious/file"]));
  symlinkSync(elsewhere, path.join(root, ".faultline/build/linked"));
  const { app } = testApp(root);
  vi.stubEnv("XDG_CACHE_HOME", tools);

  const release = await new SavedRuns(new Workspace({ roots: [root] })).claims.take("a run");
  expect((await app.clean()).freedBytes).toBe(0);
  release?.();
  expect((await app.clean()).freedBytes).toBe(30);
  expect(Object.keys(filesIn(root)).filter((name) => !name.includes("linked"))).toEqual(kept);
  expect(Object.keys({ ...filesIn(tools), ...filesIn(elsewhere) })).toEqual([
    "faultline/environments/a/python",
    "precious/file",
  ]);
});
