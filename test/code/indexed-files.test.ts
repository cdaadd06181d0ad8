import { truncateSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { chooseFiles } from "../../src/code/indexed-files";
import { Workspace } from "../../src/workspace/workspace";
import { tempFolder } from "../support/temp-workspace";

it("leaves out documents and tests before the product's source when the index is full", async () => {
  const sources = Array.from({ length: 24 }, (_, index) => `src/${index}.c`);
  const names = ["a.md", "a_test.c", ...sources];
  const root = tempFolder(Object.fromEntries(names.map((name) => [name, ""])));
  for (const name of names) truncateSync(path.join(root, name), 2 * 1024 * 1024);

  const { candidates, stamps } = await chooseFiles(new Workspace({ roots: [root] }), undefined);
  expect(candidates.filter((file) => !stamps.has(file))).toEqual(["a_test.c", "a.md"]);
});
