import { readdirSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import type { FuzzCampaignResult } from "../../../src/protocol/results";
import { testApp } from "../../app/test-app";
import { faultline } from "../../support/cli";
import { tempRepository, writeFiles } from "../../support/git";
import { tempFolder } from "../../support/temp-workspace";

const SOUND = `#include <stddef.h>
int decode_flag(const unsigned char *data, size_t size) {
  return size > 0 && data[0] == 'y';
}
`;
const FAULTY = `#include <stddef.h>
static int last(const unsigned char *data, size_t size) {
  return size > 1 && data[0] == '!' ? data[size] : 0;
}
int parse_short(const unsigned char *data, size_t size) {
  return last(data, size);
}
int parse_long(const unsigned char *data, size_t size) {
  return last(data, size) + 1;
}
`;
const BROKEN = `#include "absent.h"\nint parse_other(const char *text) {\n  return text[0];\n}\n`;

test("a campaign that is stopped and resumed merges one bug from two targets, and goes on past a file that does not build", async () => {
  const root = tempFolder({ "src/faulty.c": FAULTY, "src/broken.c": BROKEN, "src/sound.c": SOUND });
  const { app, events } = testApp(root);
  const stopping = app.subscribe((event) => {
    if (event.type === "part" && event.part.view?.kind === "finding") void app.stop();
  });
  await expect(app.fuzzAll({ file: "src", time: 4, jobs: 2, seed: 1 })).rejects.toMatchObject({
    name: "CancelledError",
  });
  stopping();

  const [stopped] = await app.resumableRuns();
  expect(stopped).toMatchObject({ mode: "fuzz", title: "Fuzz src" });
  const result = (await app.resume(stopped?.id ?? "")) as FuzzCampaignResult;
  const finding = { kind: "heap-buffer-overflow", verdict: "confirmed", file: "src/faulty.c", line: 3 };
  expect(result).toMatchObject({
    outcome: "bug",
    reason: "true_bug",
    target: { file: "src/faulty.c" },
    findings: [finding],
  });
  const rows = Object.fromEntries(result.targets.map((row) => [row.target.function, row]));
  expect(rows).toMatchObject({
    parse_short: { outcome: "bug", findings: result.findings },
    parse_long: { outcome: "bug", findings: result.findings },
    parse_other: {
      outcome: "inconclusive",
      explanation: expect.stringContaining("'absent.h' file not found"),
      seconds: 0,
    },
    decode_flag: { outcome: "clean", coverage: { lines: { covered: 3, total: 3 } } },
  });
  // Each was analysed once, whatever the slices and the stop, and the time that the others left went to the last.
  for (const row of result.targets) expect(row.path.filter((node) => node === "function_analyzer")).toHaveLength(1);
  expect(rows.decode_flag?.path.filter((node) => node === "execution").length).toBeGreaterThan(1);
  // Of the eight seconds, less than the shortest slice is left over. Each of the four rows is rounded.
  const spent = result.targets.reduce((sum, { seconds }) => sum + seconds, 0);
  expect(spent).toBeGreaterThan(6.8);
  expect(spent).toBeLessThan(8.3);
  expect(readdirSync(path.join(root, ".faultline/findings"))).toHaveLength(1);
  expect(await app.resumableRuns()).toEqual([]);

  const parts = events.flatMap((event) => (event.type === "part" ? event.part : []));
  expect(new Set(parts.filter(({ view }) => view?.kind === "finding").map(({ id }) => id)).size).toBe(1);
  expect(parts.findLast((part) => part.type === "todo")).toMatchObject({
    items: expect.arrayContaining([
      { id: expect.any(String), content: "decode_flag in src/sound.c", status: "completed" },
    ]),
  });
  expect(parts.at(-1)).toMatchObject({
    view: { kind: "outcome", outcome: "bug" },
    text: expect.stringContaining(
      "**Found 1 confirmed bug** in fuzzing 3 functions. 1 more could not be fuzzed properly.",
    ),
  });
  expect(await app.replay(result.findings[0]?.dir ?? "")).toMatchObject({ status: "present" });
});

test("--changed passes while nothing has changed, and then fuzzes only the new work", async () => {
  const root = tempRepository({ "faulty.c": FAULTY });
  const unchanged = await faultline(root, ["fuzz", "--changed", "HEAD"]);
  expect([unchanged.exitCode, unchanged.stdout]).toEqual([
    0,
    expect.stringMatching(/^Nothing to fuzz: .* since `HEAD`\.$/),
  ]);

  writeFiles(root, { "sound.c": SOUND });
  const { exitCode, stdout } = await faultline(root, ["fuzz", "--changed", "HEAD", "--time", "1", "--json"]);
  const target = { file: "sound.c", line: 2, function: "decode_flag" };
  expect([exitCode, JSON.parse(stdout)]).toMatchObject([
    0,
    {
      ...{
        outcome: "clean",
        reason: "coverage_target_met",
        target,
        targets: [{ target }],
        findings: [],
        model: "none",
      },
      path: ["function_analyzer", "prototyper", "build", "execution"],
      harness: ".faultline/harnesses/sound.c/decode_flag.c",
      corpus: ".faultline/corpus/sound.c/decode_flag",
      ...{ executions: expect.any(Number), firstExecutionMs: expect.any(Number), coverage: { lines: { total: 3 } } },
    },
  ]);
});

test("a private method is left to the public one that guards it, and raises no alarm", async () => {
  const root = tempFolder({
    "reader.h":
      "class Reader {\n public:\n  int parse(const char *text, int size);\n private:\n  int read_tag(const char *text, int size);\n};\n",
    "reader.cpp": `#include "reader.h"
int Reader::read_tag(const char *text, int size) {
  return text[3] + size;
}
int Reader::parse(const char *text, int size) {
  return size < 4 ? 0 : read_tag(text, size);
}
`,
  });
  expect(await testApp(root).app.fuzzAll({ file: ".", time: 1, jobs: 2, seed: 1 })).toMatchObject({
    outcome: "clean",
    targets: [
      { target: { function: "Reader::parse" }, outcome: "clean" },
      { outcome: "skipped", explanation: "It is internal, and is fuzzed through Reader::parse." },
    ],
  });
});

test("a file with one function is an ordinary run, with a row", async () => {
  const { app, events } = testApp(tempFolder({ "sound.c": SOUND }));
  const result = await app.fuzzAll({ file: "sound.c", time: 1 });
  expect(result).toMatchObject({
    outcome: "clean",
    targets: [{ target: result.target, outcome: "clean", seconds: 1 }],
  });
  expect(
    events.some((event) => event.type === "part" && event.part.type === "tool" && event.part.toolName === "build"),
  ).toBe(true);
});
