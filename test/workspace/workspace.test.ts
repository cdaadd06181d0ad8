import { symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { readStored, writeStored } from "../../src/workspace/stored-files";
import { Workspace } from "../../src/workspace/workspace";
import { tempFolder } from "../support/temp-workspace";

function setUp() {
  const outer = tempFolder({
    "outside.txt": "private",
    "app/.gitignore": "\ufeffbuild/\r\n*.log\r\n",
    "app/.faultlineignore": "vendor/\n!.env\n",
    "app/.env": "KEY=1",
    "app/..odd.c": "",
    "app/main.c": "saved",
    "app/build/config.h": "",
    "app/vendor/closed.c": "",
    "app/lib/.gitignore": "!keep.log\n",
    "app/lib/keep.log": "",
    "app/lib/other.log": "",
    "app/node_modules/x/index.js": "",
    "second/more.c": "",
  });
  const root = path.join(outer, "app");
  symlinkSync("../outside.txt", path.join(root, "escape.txt"));
  symlinkSync("../not-yet.txt", path.join(root, "dangling.txt"));
  symlinkSync("..", path.join(root, "up"));
  symlinkSync(".env", path.join(root, "innocent.txt"));
  symlinkSync("main.c", path.join(root, "alias.c"));
  const unsavedBuffers = () => new Map([[path.join(root, "main.c"), "edited\r\n"]]);
  return { outer, root, workspace: new Workspace({ roots: [root, path.join(outer, "second")], unsavedBuffers }) };
}

test("the listing honours nested ignore files, and leaves out secrets and links that lead away", async () => {
  const { workspace } = setUp();
  const listed = [
    "../second/more.c",
    "..odd.c",
    ".faultlineignore",
    ".gitignore",
    "alias.c",
    "lib/.gitignore",
    "lib/keep.log",
    "main.c",
  ];
  expect(await workspace.listFiles()).toEqual(listed);
  expect(await workspace.listFiles({ includeIgnored: true })).toEqual(
    [...listed, "build/config.h", "lib/other.log"].sort(),
  );
});

test.each([
  ["../outside.txt", /outside the workspace/],
  ["escape.txt", /outside the workspace/],
  ["dangling.txt", /outside the workspace/],
  ["up/outside.txt", /outside the workspace/],
  ["up/new/file.txt", /outside the workspace/],
  [".env", /withheld/],
  ["innocent.txt", /withheld/],
  ["vendor/closed.c", /withheld/],
])("a model cannot reach %s", (file, message) => {
  expect(() => setUp().workspace.confine(file)).toThrow(message);
});

test.each(["main.c", "..odd.c", "new/file.c", "main.c/below", "../second/more.c", "."])(
  "a model can name %s",
  (file) => {
    const { root, workspace } = setUp();
    expect(workspace.confine(file)).toBe(path.join(root, file));
  },
);

test("ignore rules tell upper case from lower, and the rules for secrets do not", async () => {
  const root = tempFolder({
    ".gitignore": "*.s\ncore\n",
    "out.s": "",
    "start.S": "",
    "Core/main.c": "",
    "SERVER.PEM": "",
  });
  expect(await new Workspace({ roots: [root] }).listFiles()).toEqual([".gitignore", "Core/main.c", "start.S"]);
});

test("an edit of .faultlineignore counts at once", () => {
  const { root, workspace } = setUp();
  workspace.confine("main.c");
  writeFileSync(path.join(root, ".faultlineignore"), "main.c");
  expect(() => workspace.confine("main.c")).toThrow(/withheld/);
});

test("unsaved changes are read in place of the disk", async () => {
  expect(await setUp().workspace.readText("main.c")).toBe("edited\n");
});

test("a stored file says when it is damaged or from a newer version", async () => {
  const file = path.join(tempFolder(), "deep/state.json");
  const format = { version: 1, schema: z.object({ count: z.number() }) };
  expect(await readStored(file, format)).toBeUndefined();
  await writeStored(file, format, { count: 3 });
  expect(await readStored(file, format)).toEqual({ count: 3 });
  await writeStored(file, { ...format, version: 2 }, { count: 3 });
  await expect(readStored(file, format)).rejects.toThrow(/newer Faultline/);
  writeFileSync(file, '{"version":1,');
  await expect(readStored(file, format)).rejects.toThrow(/damaged/);
});
