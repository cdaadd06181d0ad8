import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { runFuzz } from "../../src/fuzz/run";
import { todoProgress } from "../../src/protocol/todos";
import { assetPath } from "../../src/workspace/locations";
import { tempCopy } from "../support/temp-workspace";
import { testRun } from "../support/test-run";
import { debianSource } from "../support/third-party";
import { fuzzIn, PRELUDE, reusedWorkspace, UNTIL_FOUND } from "./fuzzing";

const workspace = reusedWorkspace();
const TO_A_BUG = ["function_analyzer", "prototyper", "build", "execution", "crash_analyzer", "context_analyzer"];
const OVERREAD =
  "int parse(const uint8_t *data, size_t size) {\n  return size > 0 && data[0] == 'x' ? data[size] : 0;\n}\n";
const example = () => tempCopy(assetPath("examples/sensor-log"));

test("the example's bug is found, shown, and reproduced without Faultline until it is fixed", async () => {
  const root = example();
  const { run, ...report } = await fuzzIn(root, { file: "sensor_log.c", time: UNTIL_FOUND });
  expect(report).toMatchObject({
    outcome: "bug",
    reason: "true_bug",
    target: { function: "sensor_log_decode" },
    findings: [{ kind: "stack-buffer-overflow", verdict: "confirmed", file: "sensor_log.c", line: 28 }],
  });

  const parts = run.parts();
  expect(new Set(parts.map(({ type }) => type))).toEqual(new Set(["goal", "todo", "tool", "progress", "text"]));
  expect(parts.flatMap(({ view }) => view?.kind ?? [])).toEqual(["graph", "chart", "finding", "outcome"]);
  expect(parts.at(-1)).toMatchObject({ text: expect.stringContaining("by rule, with no model") });
  const steps = run.events.flatMap((event) =>
    event.type === "part" && event.part.type === "todo" ? todoProgress(event.part.items) : [],
  );
  expect(steps.slice(0, 4).map(({ current }) => current?.id)).toEqual(TO_A_BUG.slice(0, 4));
  expect(steps.at(-1)).toEqual({ done: 8, total: 8, current: undefined });

  const reproduce = () =>
    spawnSync(path.join(root, report.findings[0]?.dir ?? "", "reproduce.sh"), { encoding: "utf8" });
  expect(reproduce()).toMatchObject({ status: 1, stderr: expect.stringContaining("stack-buffer-overflow") });
  const source = path.join(root, "sensor_log.c");
  writeFileSync(
    source,
    readFileSync(source, "utf8").replace("label_length + length >=", "label_length + 1 + length >="),
  );
  expect(reproduce().status).toBe(0);
});

test("a later run meets a saved finding again, however hard its input is to guess", async () => {
  const hash = "uint32_t hash = 7;\n  for (size_t i = 0; i < size; i++) hash = hash * 2654435761u + data[i];";
  const key = Buffer.from("open sesame");
  const wanted = key.reduce((sum, byte) => (Math.imul(sum, 2654435761) + byte) >>> 0, 7);
  const source = `${PRELUDE}int f(const uint8_t *data, size_t size) {\n  ${hash}\n  return hash == ${wanted}u ? data[size] : 0;\n}\n`;
  const root = workspace({ "a.c": source, ".faultline/findings/earlier/input": key.toString() });
  expect(await fuzzIn(root, { file: "a.c", function: "f" })).toMatchObject({ outcome: "bug" });
});

describe("real code", () => {
  test("md4c 0.4.8 overflows under md_html", async () => {
    const root = tempCopy(await debianSource("md4c", { patched: false }));
    const report = await fuzzIn(root, { file: "src/md4c-html.c", function: "md_html", time: UNTIL_FOUND });
    expect(report.outcome).toBe("bug");
    expect(report.findings.at(-1)).toMatchObject({
      kind: "heap-buffer-overflow",
      verdict: "confirmed",
      file: "src/md4c.c",
    });
  });

  test("patched cJSON is clean", async () => {
    const root = tempCopy(await debianSource("cjson", { patched: true }));
    const report = await fuzzIn(root, { file: "cJSON.c", function: "cJSON_Parse", time: 2, jobs: 2 });
    expect(report).toMatchObject({ outcome: "clean", findings: [] });
    expect(report.coverage?.lines.covered).toBeGreaterThan(300);
    // The printer and the rest of the file are out of the parser's reach.
    expect(report.coverage?.lines.total).toBeLessThan(800);
    expect(readFileSync(path.join(root, report.harness ?? ""), "utf8")).toContain("cJSON_Delete(result)");
  });
});

test.each([
  [{ file: "gone.c" }, /gone\.c does not exist/],
  [{ file: "lib" }, /lib is a folder/],
  [{ file: "tool.rb" }, /tool\.rb is not in a language that Faultline fuzzes\. Name a file in C/],
  [{ file: "lib/empty.c" }, /defines no function/],
  [{ file: "a.c", function: "prase" }, /no function prase\. The nearest names in it: parse, other/],
  [{ file: "a.c", function: ":2" }, /Line 2 of a\.c is in no function\. The nearest is other, at line 6/],
  [{ file: "a.c", harness: "gone.c" }, /gone\.c does not exist/],
])("%j is refused with its cause", async (request, message) => {
  const root = workspace({ "a.c": `${PRELUDE}void other(void) {}\n${OVERREAD}`, "tool.rb": "", "lib/empty.c": "" });
  await expect(fuzzIn(root, request)).rejects.toMatchObject({
    name: "UserError",
    message: expect.stringMatching(message),
  });
});

const saved = `/* café */\n${PRELUDE}${OVERREAD}`;
test.each([
  ["a BOM and CRLF", `\ufeff${saved.replaceAll("\n", "\r\n")}`],
  ["Latin-1", Buffer.from(saved, "latin1")],
  ["UTF-16", Buffer.from(`\ufeff${saved}`, "utf16le")],
])("a source saved with %s, under an odd name, gives the same finding and stays as it was", async (_name, content) => {
  const file = "mes données/it's (new).c";
  const root = workspace({ [file]: content });
  const report = await fuzzIn(root, { file, function: ":8", time: UNTIL_FOUND });
  expect(report).toMatchObject({
    path: TO_A_BUG,
    findings: [{ verdict: "confirmed", file, line: 8, function: "parse" }],
  });
  expect(report.coverage?.lines).toEqual({ covered: 3, total: 3 });
  expect(readFileSync(path.join(root, file))).toEqual(Buffer.from(content));
  expect(spawnSync(path.join(root, report.findings[0]?.dir ?? "", "reproduce.sh")).status).toBe(1);
});

test("keeping going finds both bugs that the project's samples show, and each once", async () => {
  const second = "  if (size > 0 && data[0] == 'y') return data[size + 1];\n";
  const root = workspace({
    "a.c": PRELUDE + OVERREAD.replace("  return", `${second}  return`),
    "tests/1": "x",
    "tests/2": "y",
  });
  const report = await fuzzIn(root, { file: "a.c", keepGoing: true, time: 4 });
  expect(report.findings.map(({ line }) => line).sort()).toEqual([7, 8]);
});

test("a function that the rules cannot call gets a harness to edit, and the edit is used and kept", async () => {
  const root = workspace({ "a.c": `${PRELUDE}int peek(void *handle) {\n  return ((char *)handle)[2];\n}\n` });
  const first = await fuzzIn(root, { file: "a.c" });
  expect(first).toMatchObject({ outcome: "inconclusive", explanation: expect.stringContaining("handle of peek") });

  const harness = path.join(root, first.harness ?? "");
  const edited = readFileSync(harness, "utf8").replace(/#error.*/, "peek(faultline_filled(fuzz, 3));");
  writeFileSync(harness, edited);
  expect(await fuzzIn(root, { file: "a.c" })).toMatchObject({ outcome: "clean" });
  expect(readFileSync(harness, "utf8")).toBe(edited);
});

test.each([
  ["calls the target", "int parse(const uint8_t *, size_t);", "parse(data, size)", { outcome: "bug" }],
  ["never calls it", "", "0", { outcome: "inconclusive", explanation: expect.stringContaining("never ran") }],
  [
    "defines it",
    "int parse(void) { return 0; }",
    "parse()",
    { outcome: "inconclusive", explanation: expect.stringContaining("defines parse itself") },
  ],
  ["overruns its input", "", "size ? data[size] : 0", { outcome: "inconclusive", findings: [] }],
])("a harness of the user's that %s", async (_name, declarations, call, expected) => {
  const entry = `int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {\n  volatile int result = ${call};\n  return 0;\n}\n`;
  const root = workspace({
    "a.c": PRELUDE + OVERREAD,
    "mine.c": `${PRELUDE}${declarations}\n${entry}`,
    "tests/sample": "x",
  });
  expect(await fuzzIn(root, { file: "a.c", harness: "mine.c" })).toMatchObject({ harness: "mine.c", ...expected });
});

test("a cancelled run leaves no process, and resumes at the node that it was in", async () => {
  const root = workspace({ "a.c": `${PRELUDE}int parse(const char *text) {\n  return text[0] == 'x';\n}\n` });
  const request = { file: "a.c", time: 4 };
  const isAlive = (id: string) =>
    spawnSync("ps", ["-eww", "-o", "args"], { encoding: "utf8" }).stdout.includes(`${id}/fuzzer`);
  const first = testRun(root, {
    onEvent(event) {
      if (event.type === "part" && event.part.type === "progress" && isAlive(first.id)) first.cancel();
    },
  });
  await expect(runFuzz(first, request)).rejects.toMatchObject({ name: "CancelledError" });
  await expect.poll(() => isAlive(first.id), { timeout: 10_000 }).toBe(false);

  const { run, ...report } = await fuzzIn(root, request, { resume: first });
  expect(report).toMatchObject({ outcome: "clean", path: [...TO_A_BUG.slice(0, 4), "execution"] });
  expect(run.parts().flatMap((part) => (part.type === "tool" ? part.toolName : []))).not.toContain("build");
  expect(existsSync(path.join(root, report.corpus ?? "missing"))).toBe(true);
});
