import path from "node:path";
import { expect, test } from "vitest";
import { drive } from "../../../../src/fuzz/languages/interpreted/driver";
import { placeHarness } from "../../../../src/fuzz/languages/interpreted/fuzzer";
import { openScript as openJavaScript } from "../../../../src/fuzz/languages/javascript";
import { openScript as openPython } from "../../../../src/fuzz/languages/python";
import { tempFolder } from "../../../support/temp-workspace";
import { testRun } from "../../../support/test-run";
import { installingHost } from "../../fuzzing";

test.each([
  ["a.py", "import time\ndef f(text: str): time.sleep(0.3)", openPython],
  ["a.mjs", "export const f = async (text) => new Promise((resolve) => setTimeout(resolve, 300));", openJavaScript],
])("measuring the slow inputs of %s ends with its time, and still gives their coverage", async (file, source, open) => {
  const root = tempFolder({ [file]: source });
  const run = testRun(root, { host: installingHost });
  const script = await open(run, path.join(root, file), "f");
  const events: string[] = [];
  await drive(
    await placeHarness(script, await script.prototype()),
    () => ({ mode: "cover", inputs: ["/dev/null", "/dev/null"], seconds: 60, milliseconds: 250 }),
    { timeoutMs: 120_000, onEvent: ({ event }) => events.push(event) },
  );
  expect([...new Set(events)]).toEqual(["loaded", "ran", "function", "covered"]);
  expect(events.filter((event) => event === "ran")).toHaveLength(1);
});
