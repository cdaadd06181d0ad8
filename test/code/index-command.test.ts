import { mkdirSync, realpathSync, watch } from "node:fs";
import { expect, it, onTestFinished } from "vitest";
import { indexFolder } from "../../src/code/store/index-folder";
import { faultline } from "../support/cli";
import { tempFolder } from "../support/temp-workspace";

const FILES = Object.fromEntries(
  Array.from({ length: 100 }, (_, index) => [`f${index}.c`, `int f${index}(void) { return f${index + 1}(); }`]),
);

it("`faultline index` recovers from a kill while it stores, and two at once leave a whole index", async () => {
  const [root, home] = [realpathSync(tempFolder(FILES)), tempFolder()];
  const run = (...args: string[]) => faultline(root, args, { FAULTLINE_HOME: home, HF_HUB_OFFLINE: "1" });
  const folder = indexFolder(home, [root]);
  mkdirSync(folder, { recursive: true });
  const killed = run("index");
  const watcher = watch(folder, (_, name) => name?.startsWith("files-") && killed.kill("SIGKILL"));
  onTestFinished(() => watcher.close());
  expect((await killed).signal).toBe("SIGKILL");

  for (const { stdout, exitCode } of await Promise.all([run("index"), run("index")])) {
    expect([exitCode, stdout]).toEqual([0, expect.stringContaining("Files indexed: 100 ")]);
  }
  expect((await run("index")).stdout).toContain("(0 new or changed, 0 left out).\nSearch ranks by words alone.");
  const { stdout } = await run("tool", "call_chain", '{"methodName": "f50", "depth": 1}');
  expect(stdout).toMatch(/f49 \(f49.c:1\).*f51 \(f51.c:1\)/s);
});
