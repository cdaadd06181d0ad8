import { readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { replayFinding } from "../../src/app/replay";
import { faultline } from "../support/cli";
import { tempFolder } from "../support/temp-workspace";
import { testRun } from "../support/test-run";

const DIR = ".faultline/findings/heap-buffer-overflow-0a1b2c3d";
const FAULTY = "#include <stddef.h>\nint last(const char *data, size_t size) {\n  return data[size];\n}\n";
const FIXED = FAULTY.replace("data[size]", "data[size - 1]");

/** As the first release stored a finding. Its harness needs a helper that only the header beside it has. */
function workspaceWith(source: string): string {
  const finding = {
    version: 1,
    mode: "fuzz",
    kind: "heap-buffer-overflow",
    verdict: "confirmed",
    message: "read of 1 byte outside a block of 1 byte, in last",
    file: "my code/a.c",
    line: 3,
    function: "last",
    evidence: { target: { file: "my code/a.c", line: 2, function: "last" }, harnessOrigin: "rule", signature: "" },
  };
  return tempFolder({
    "my code/a.c": source,
    [`${DIR}/finding.json`]: JSON.stringify(finding),
    [`${DIR}/input`]: "x",
    [`${DIR}/faultline.h`]: "#include <stdint.h>\n#define saved_bytes(data) ((const char *)(data))\n",
    [`${DIR}/harness.c`]:
      '#include "my code/a.c"\n#include "faultline.h"\nint LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {\n  last(saved_bytes(data), size);\n  return 0;\n}\n',
  });
}

test("replay exits 1 while the bug is there, 2 while the code does not build, and 0 once it is fixed", async () => {
  const root = workspaceWith(FAULTY);
  const replay = async (source: string) => {
    writeFileSync(path.join(root, "my code/a.c"), source);
    const { exitCode, stdout } = await faultline(root, ["replay", DIR, "--json"]);
    return { exitCode, ...JSON.parse(stdout) };
  };
  expect(await replay(`\n${FAULTY}`)).toMatchObject({
    exitCode: 1,
    status: "present",
    message: expect.stringContaining("my code/a.c:4"),
    finding: { dir: DIR },
  });
  expect(await replay(FIXED.replace("- 1]", "- ]"))).toMatchObject({
    exitCode: 2,
    error: expect.stringMatching(/cannot tell.*expected expression/),
  });
  expect(await replay(FIXED)).toMatchObject({ exitCode: 0, status: "fixed" });
  expect(JSON.parse(readFileSync(path.join(root, DIR, "finding.json"), "utf8")).verdict).toBe("confirmed");
});

test("a fix that only trades one crash for another is no fix", async () => {
  const root = workspaceWith(FAULTY.replace("data[size]", "100 / (int)(size - 1)"));
  expect(await replayFinding(testRun(root), DIR)).toMatchObject({
    status: "present",
    message: expect.stringContaining("another way"),
  });
});

test.each([
  ["its input is gone", `${DIR}/input`, FIXED, /Its input is gone/],
  ["it is no finding", `${DIR}/finding.json`, FIXED, /holds no finding\.json/],
  ["its file is gone", "my code/a.c", FIXED, /a\.c does not exist/],
  ["its function is gone", undefined, FIXED.replace("last", "final"), /defines no function last/],
  [
    "it ends in a new stub",
    undefined,
    `int moved(void);\n${FAULTY.replace("data[size]", "moved()")}`,
    /Nothing defines moved/,
  ],
])("a replay cannot tell when %s", async (_name, removed, source, message) => {
  const root = workspaceWith(source);
  if (removed) rmSync(path.join(root, removed));
  await expect(replayFinding(testRun(root), DIR)).rejects.toMatchObject({
    name: "UserError",
    message: expect.stringMatching(message),
  });
});
