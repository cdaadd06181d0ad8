import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { fuzzIn, PRELUDE, reusedWorkspace, UNTIL_FOUND } from "./fuzzing";

const workspace = reusedWorkspace();
const entry = (body: string) =>
  `int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {\n  ${body}\n  return 0;\n}\n`;

test("recursion with no limit is found by a long input, under the optimised build", async () => {
  const source = `${PRELUDE}int depth(const char *text) {\n  volatile char frame[64] = {0};\n  return *text == '(' ? depth(text + 1) + frame[1] : 0;\n}\n`;
  const root = workspace({ "a.c": source, "tests/nested": "(" });
  const report = await fuzzIn(root, { file: "a.c", time: 5 });
  expect(report.findings).toMatchObject([{ kind: "stack-overflow", verdict: "confirmed", function: "depth" }]);
});

test("a read that is known and common does not hide a rarer bug", async () => {
  const body =
    "if (size < 20 || data[0] != '!') return size ? data[size] : 0;\n  char copy[2];\n  return *(char *)memcpy(copy, data, size);";
  const source = `${PRELUDE}int f(const uint8_t *data, size_t size) {\n  ${body}\n}\n`;
  const { findings } = await fuzzIn(workspace({ "a.c": source, "tests/1": "?".repeat(30) }), {
    file: "a.c",
    keepGoing: true,
    time: 4,
  });
  expect(findings.map(({ kind, line }) => `${kind}:${line}`).sort()).toEqual([
    "heap-buffer-overflow:7",
    "stack-buffer-overflow:9",
  ]);
});

test("a target that floods its output runs on, and the literals in its tests reach the lasting corpus", async () => {
  const hash = "uint32_t hash = 7;\n  for (; *text; text++) hash = hash * 2654435761u + (uint8_t)*text;";
  const wanted = Buffer.from("open sesame").reduce((sum, byte) => (Math.imul(sum, 2654435761) + byte) >>> 0, 7);
  const root = workspace({
    "a.c": `${PRELUDE}int unlock(const char *text) {\n  ${hash}\n  fprintf(stderr, "%9999s", "");\n  if (hash == ${wanted}u)\n    return printf("%99999s", "");\n  return 0;\n}\n`,
    "tests/test_a.c": 'int unlock(const char *);\nint main(void) { return !unlock("open " "sesame"); }\n',
  });
  const { outcome, coverage, corpus = "" } = await fuzzIn(root, { file: "a.c", function: "unlock" });
  expect({ outcome, missed: coverage && coverage.lines.total - coverage.lines.covered }).toEqual({
    outcome: "clean",
    missed: 0,
  });
  const kept = readdirSync(path.join(root, corpus)).map((name) =>
    readFileSync(path.join(root, corpus, name), "latin1"),
  );
  expect(kept.some((input) => input.startsWith("open sesame"))).toBe(true);
});

test.each([
  ["its comment", "/* len is the size of buf. */\n", "", "bug"],
  ["a caller", "", "void user(void) {\n  char line[8];\n  finish(line, sizeof line);\n}\n", "bug"],
  ["nothing", "", "", "inconclusive"],
])("a write at buf[len], where %s says that len is all the room", async (_name, comment, caller, outcome) => {
  const source = `${PRELUDE}${comment}void finish(char *buf, size_t len) {\n  if (len && buf[0] == ' ') buf[0] = '_';\n  buf[len] = 0;\n}\n${caller}`;
  expect(await fuzzIn(workspace({ "a.c": source }), { file: "a.c", function: "finish" })).toMatchObject({ outcome });
});

test.each([
  [
    "passes a string with no end",
    "if (size) length((const char *)data);",
    { findings: [], explanation: /text has no NUL/ },
  ],
  [
    "checks a property",
    'if (length("ab") != 3) abort();',
    { findings: [{ verdict: "unconfirmed" }], explanation: /check in the harness/ },
  ],
])("a harness of the user's that %s confirms nothing", async (_name, body, { findings, explanation }) => {
  const root = workspace({
    "a.c": `${PRELUDE}size_t length(const char *text) {\n  return strlen(text);\n}\n`,
    "mine.c": `${PRELUDE}size_t length(const char *);\n${entry(body)}`,
  });
  expect(await fuzzIn(root, { file: "a.c", harness: "mine.c" })).toMatchObject({
    findings,
    explanation: expect.stringMatching(explanation),
  });
});

test("a C++ harness of the user's shows an exception that nobody meant to throw", async () => {
  const root = workspace({
    "a.hpp":
      "#include <string>\nnamespace ini {\nstruct Reader {\n  char value(const std::string &line) const;\n};\n}\n",
    "a.cpp":
      "#include \"a.hpp\"\nchar ini::Reader::value(const std::string &line) const {\n  return line[0] == '=' ? line.at(1) : 0;\n}\n",
    "fuzz/mine.cc": `#include <cstdint>\n#include "../a.hpp"\nextern "C" ${entry("ini::Reader().value(std::string(data, data + size));")}`,
    "tests/sample": "=",
  });
  const { findings } = await fuzzIn(root, {
    file: "a.cpp",
    function: "value",
    harness: "fuzz/mine.cc",
    time: UNTIL_FOUND,
  });
  expect(findings).toMatchObject([
    {
      kind: "uncaught-exception",
      verdict: "confirmed",
      function: "ini::Reader::value",
      line: 3,
      message: expect.stringContaining("std::out_of_range is not caught"),
    },
  ]);
  expect(spawnSync(path.join(root, findings[0]?.dir ?? "", "reproduce.sh")).status).toBe(1);
});

test("a function in which every input ends at exit is not called clean", async () => {
  const source = `${PRELUDE}int load(const char *text) {\n  if (!getenv("NOT_SET_ANYWHERE"))\n    exit(1);\n  return text[0];\n}\n`;
  expect(await fuzzIn(workspace({ "a.c": source }), { file: "a.c" })).toMatchObject({
    outcome: "inconclusive",
    explanation: expect.stringContaining("Every input ends in a call of exit"),
  });
});

test("a function that is too slow for more than a few inputs is not called clean", async () => {
  const source = `${PRELUDE}#include <unistd.h>
int load(const uint8_t *data, size_t size) {
  usleep(150000);
  if (getenv("NOT_SET_ANYWHERE"))
    return 1;
  return size && data[0];
}
`;
  expect(await fuzzIn(workspace({ "a.c": source }), { file: "a.c" })).toMatchObject({
    outcome: "inconclusive",
    explanation: expect.stringMatching(/^There was time for only \d+ inputs?\. Raise --time/),
  });
});
