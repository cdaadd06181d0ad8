import { mkdirSync, truncateSync, writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { IndexedFiles } from "../../../src/code/store/indexed-files";
import { Workspace } from "../../../src/workspace/workspace";
import { tempFolder } from "../../support/temp-workspace";

it("leaves out documents and tests before the product's source when the index is full", async () => {
  const sources = Array.from({ length: 64 }, (_, index) => `src/${index}.c`);
  const names = ["a.md", "a_test.c", ...sources];
  const root = tempFolder(Object.fromEntries(names.map((name) => [name, ""])));
  for (const name of names) truncateSync(path.join(root, name), 2 * 1024 * 1024);

  expect((await new IndexedFiles(new Workspace({ roots: [root] })).choose()).leftOut).toEqual(["a_test.c", "a.md"]);
});

describe("a listing that has long been unchanged", () => {
  it.each([
    ["empty/deep/new.c", "", ["a.c", "empty/deep/new.c", "lib/b.c"]],
    ["lib/.gitignore", "b.c", ["a.c"]],
    [".faultlineignore", "a.c", ["lib/b.c"]],
  ])("is kept until %s is written", async (file, text, expected) => {
    const root = tempFolder({ "a.c": "", "lib/b.c": "", "lib/.gitignore": "", ".faultlineignore": "" });
    mkdirSync(path.join(root, "empty/deep"), { recursive: true });
    const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 3_600_000);
    onTestFinished(() => clock.mockRestore());
    const workspace = new Workspace({ roots: [root] });
    const listFiles = vi.spyOn(workspace, "listFiles");
    const files = new IndexedFiles(workspace);
    await files.choose();
    await files.choose();
    expect(listFiles).toHaveBeenCalledTimes(1);

    // The real clock must tick too.
    await sleep(20);
    writeFileSync(path.join(root, file), text);
    expect((await files.choose()).chosen.map((chosen) => chosen.path)).toEqual(expected);
  });
});
