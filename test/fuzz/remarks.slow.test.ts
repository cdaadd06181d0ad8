import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { replayFinding } from "../../src/app/replay";
import { testRun } from "../support/test-run";
import { FIXTURES, fuzzIn, PRELUDE, reusedWorkspace } from "./fuzzing";

const workspace = reusedWorkspace();
const fixtures = () => workspace(FIXTURES);

describe("a leak or undefined behaviour is a finding", () => {
  test.each([
    ["leaks_on_error", "leak", "return NULL;", "return free(copy), NULL;"],
    ["indexes_into_neighbour", "out-of-bounds-index", "of_kind[data[0]]", "of_kind[data[0] % 4]"],
  ])("in %s, until it is fixed", async (name, kind, faulty, fixed) => {
    const root = fixtures();
    const report = await fuzzIn(root, { file: "remarks.c", function: name });
    expect(report).toMatchObject({ outcome: "bug", findings: [{ kind, verdict: "confirmed", function: name }] });
    expect(report.path).not.toContain("crash_analyzer");

    const dir = report.findings[0]?.dir ?? "";
    const verdicts = async () => [
      (await replayFinding(testRun(root), dir)).status,
      spawnSync(path.join(root, dir, "reproduce.sh")).status,
    ];
    expect(await verdicts()).toEqual(["present", 1]);
    const source = path.join(root, "remarks.c");
    writeFileSync(source, `\n${readFileSync(source, "utf8").replace(faulty, fixed)}`);
    expect(await verdicts()).toEqual(["fixed", 0]);
  });

  test("even if its smallest input also meets a known crash", async () => {
    const body =
      "if (size > 0 && data[0] == 'L') block = malloc(9), block = NULL;\n  return size == 1 || size == 2 ? data[size] : 0;";
    const root = workspace({
      "a.c": `${PRELUDE}void *volatile block;\nint f(const uint8_t *data, size_t size) {\n  ${body}\n}\n`,
      ".faultline/corpus/a.c/f/short": "LL",
      ".faultline/corpus/a.c/f/long": "Long enough",
    });
    const { findings } = await fuzzIn(root, { file: "a.c", function: "f", keepGoing: true, time: 3 });
    expect(findings.map(({ kind }) => kind).sort()).toEqual(["heap-buffer-overflow", "leak"]);
  });

  test("that hides no memory error behind it", async () => {
    const { findings } = await fuzzIn(fixtures(), { file: "remarks.c", function: "overflows_then_overreads", time: 4 });
    expect(findings.map(({ kind, verdict }) => `${verdict} ${kind}`).sort()).toEqual([
      "confirmed heap-buffer-overflow",
      "confirmed signed-integer-overflow",
    ]);
  });
});

test.each(["hands_over_a_tree", "gives_up", "scales", "reads_big_endian"])("%s is clean", async (name) => {
  expect(await fuzzIn(fixtures(), { file: "remarks.c", function: name })).toMatchObject({ outcome: "clean" });
});

test("an index into room that was allocated after a struct is not confirmed", async () => {
  expect(await fuzzIn(fixtures(), { file: "remarks.c", function: "uses_trailing_room" })).toMatchObject({
    outcome: "inconclusive",
    explanation: expect.stringContaining("payload ends its struct"),
  });
});

test("an overflow is not confirmed where the project builds with -fwrapv", async () => {
  const source = "int hash(const char *text) {\n  int sum = 0x7fffffff;\n  return sum + text[0];\n}\n";
  const root = workspace({ "a.c": source, Makefile: "CFLAGS += -fwrapv\n" });
  expect(await fuzzIn(root, { file: "a.c" })).toMatchObject({
    findings: [
      { kind: "signed-integer-overflow", verdict: "unconfirmed", reason: expect.stringContaining("Makefile") },
    ],
  });
});
