import { writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { afterEach, expect, test, vi } from "vitest";
import { preprocessOnce } from "../../../src/fuzz/languages/c/engine/preprocess-cache";
import type { Project } from "../../../src/fuzz/languages/c/project";
import { tempFolder } from "../../support/temp-workspace";

afterEach(() => vi.useRealTimers());

function cacheOver(root: string) {
  const project = { run: { workspace: { root } }, buildFolder: tempFolder() } as Project;
  const preprocess = vi.fn(async () => '# 1 "<built-in>"\n# 1 "a.c"\n# 1 "lib/a.h" 1\nint a;\n');
  const run = (...flags: string[]) => preprocessOnce(project, ["-I", path.join(root, "first"), ...flags], preprocess);
  return { preprocess, run };
}
const project = () => tempFolder({ "a.c": "", "lib/a.h": "", "first/other.h": "" });

test.each([
  ["an edited header", "lib/a.h"],
  ["a new header that hides it", "first/a.h"],
])("a text is kept until there is %s", async (_name, changed) => {
  const root = project();
  const { preprocess, run } = cacheOver(root);
  vi.setSystemTime(Date.now() + 60_000);
  expect(await run()).toBe(await run());
  expect(preprocess).toHaveBeenCalledTimes(1);
  await setTimeout(50);
  writeFileSync(path.join(root, changed), "int b;");
  await run();
  await run("-DOTHER");
  expect(preprocess).toHaveBeenCalledTimes(3);
});

test("the text of a file that has only just changed is not kept", async () => {
  vi.setSystemTime(Date.now());
  const { preprocess, run } = cacheOver(project());
  await run();
  await run();
  expect(preprocess).toHaveBeenCalledTimes(2);
});
