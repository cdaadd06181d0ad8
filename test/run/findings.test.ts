import { expect, test } from "vitest";
import { findingFolders, listFindings } from "../../src/run/findings";
import { Workspace } from "../../src/workspace/workspace";
import { tempFolder } from "../support/temp-workspace";

test("a damaged finding has a folder, and a stray file is no finding", async () => {
  const names = [".DS_Store", "notes.txt", ".trash/finding.json", "leak-1/finding.json"];
  const root = tempFolder(Object.fromEntries(names.map((name) => [`.faultline/findings/${name}`, "{"])));
  const workspace = new Workspace({ roots: [root] });

  expect(await findingFolders(workspace)).toEqual([".faultline/findings/leak-1"]);
  expect(await listFindings(workspace)).toEqual([]);
});
