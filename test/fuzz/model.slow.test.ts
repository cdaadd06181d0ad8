import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import type { ScriptedReply } from "../support/scripted-model";
import { testModel } from "../support/test-run";
import { fuzzIn, PRELUDE, reusedWorkspace, UNTIL_FOUND } from "./fuzzing";

const workspace = reusedWorkspace();
const START = ["function_analyzer", "prototyper", "build"];
const FAULTY = `${PRELUDE}int parse(const uint8_t *data, size_t size) {\n  return size > 0 && data[0] == 'x' ? data[size] : 0;\n}\n`;
const CORRECT = FAULTY.replace("data[size]", "data[size - 1]");
const CODE_AT_FAULT = { fault: "code", reason: "It reads past the end." };
const FEASIBLE = { feasibility: "feasible", reason: "Any caller can pass this." };

const answer = (args: object = {}): ScriptedReply => ({ calls: [{ name: "submit_answer", args }] });
const harness = (body: string) =>
  `#include "a.c"\n#include "faultline.h"\nint LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {\n  faultline_input fuzz = {data, size};\n  ${body}\n  return faultline_release();\n}\n`;

async function withModel(source: string, script: ScriptedReply[], time: number) {
  const root = workspace({ "a.c": source });
  const model = await testModel(script);
  const report = await fuzzIn(root, { file: "a.c", function: "parse", time }, { model });
  const asked = model.requests.map(({ messages }) => messages.at(-1)?.content ?? "");
  return {
    ...report,
    asked,
    requests: model.requests,
    saved: readFileSync(path.join(root, report.harness ?? ""), "utf8"),
  };
}

test("analyse, prototype, build, run, crash, context, true bug", async () => {
  const read = { calls: [{ name: "read_file", args: { path: "a.c" } }] };
  const script = [
    read,
    answer({ preconditions: ["data holds size bytes"] }),
    answer(),
    answer(CODE_AT_FAULT),
    answer(FEASIBLE),
  ];
  const report = await withModel(FAULTY, script, UNTIL_FOUND);
  expect(report).toMatchObject({
    reason: "true_bug",
    path: [...START, "execution", "crash_analyzer", "context_analyzer"],
    findings: [{ verdict: "confirmed", line: 7 }],
  });
  expect(report.asked[1]).toContain("data[size]");
  expect(report.asked[2]).toMatch(/faultline_bytes\(fuzz\)[\s\S]*data holds size bytes/);
  expect(report.asked[3]).toMatch(/heap-buffer-overflow[\s\S]*hex: +78/);
  // Each node has a conversation of its own.
  expect(report.requests[2]?.messages).toHaveLength(2);
});

test("the enhancer repairs a failed build", async () => {
  const [broken, mended] = [harness("parse(data, sise);"), harness("parse(faultline_bytes(fuzz), size);")];
  const report = await withModel(
    CORRECT,
    [answer(), answer({ harness: broken }), answer({ harness: `\`\`\`c\n${mended}\`\`\`` })],
    1,
  );
  expect(report).toMatchObject({ outcome: "clean", path: [...START, "enhancer", "build", "execution"], saved: mended });
  expect(report.asked[2]).toMatch(/harness\.c:5:\d+: error: use of undeclared identifier 'sise'/);
});

const steps = Array.from({ length: 12 }, (_, index) => `  total += data[0] * ${index};\n`).join("");
const GATED = `${PRELUDE}static int unlocked;\nvoid unlock(void) { unlocked = 1; }\nint parse(const uint8_t *data, size_t size) {\n  int total = 0;\n  if (!unlocked || size == 0) return 0;\n${steps}  return total;\n}\n`;
const advice = answer({ worthAnotherRound: true, advice: "Call unlock first." });

test("the coverage analyzer and the enhancer raise low coverage", async () => {
  const better = harness("unlock();\n  parse(data, size);");
  const report = await withModel(GATED, [answer(), answer(), advice, answer({ harness: better })], 2);
  expect(report).toMatchObject({
    reason: "coverage_target_met",
    path: [...START, "execution", "coverage_analyzer", "enhancer", "build", "execution"],
    coverage: { lines: { covered: 17, total: 17 } },
    saved: better,
  });
  expect(report.asked[2]).toContain("if (!unlocked || size == 0)");
  expect(report.asked[3]).toContain("Call unlock first.");
});

test("a worse harness does not replace a better one, which gets the time that is left", async () => {
  const worse = harness("(void)fuzz;");
  const report = await withModel(
    GATED.replace("static int unlocked", "int unlocked"),
    [
      answer(),
      answer({ harness: harness("parse(data, size);") }),
      advice,
      answer({ harness: worse }),
      answer(),
      answer({ worthAnotherRound: false, advice: "" }),
    ],
    4,
  );
  expect(report.outcome).toBe("clean");
  expect(report.saved).toContain("parse(");
  expect(report.path.at(-1)).toBe("execution");
});

test("a model that misuses the function cannot talk its crash into a bug", async () => {
  const lying = harness("parse(faultline_bytes(fuzz), size + 1);");
  const report = await withModel(CORRECT, [answer(), answer({ harness: lying }), answer(CODE_AT_FAULT), answer()], 1);
  expect(report).toMatchObject({ outcome: "clean", findings: [] });
  expect(report.asked[3]).toContain("In the call to parse, data is shorter than size says.");
});

test("a real bug under a model's harness is confirmed once the rules' harness shows it too", async () => {
  const script = [
    answer(),
    answer({ harness: harness("parse(data, size);") }),
    answer(CODE_AT_FAULT),
    answer(FEASIBLE),
  ];
  expect(await withModel(FAULTY, script, UNTIL_FOUND)).toMatchObject({ outcome: "bug" });
});

test("a model that never answers leaves the work to the rules", async () => {
  const model = await testModel(() => ({ text: "I am not sure." }));
  const report = await fuzzIn(workspace({ "a.c": FAULTY }), { file: "a.c", time: UNTIL_FOUND }, { model });
  expect(report.outcome).toBe("bug");
  expect(report.run.parts().at(-1)).toMatchObject({ text: expect.stringContaining("The model gave no answer") });
});

const REFUSED = { error: { status: 401, message: "Incorrect API key" } };

test("a model that refuses the key ends the run at once", async () => {
  const model = await testModel(() => REFUSED);
  await expect(fuzzIn(workspace({ "a.c": FAULTY }), { file: "a.c" }, { model })).rejects.toMatchObject({
    name: "UserError",
  });
  expect(model.requests).toHaveLength(1);
});

test("a model that fails during triage does not cost the finding", async () => {
  const root = workspace({ "a.c": FAULTY });
  const model = await testModel([answer(), answer(), REFUSED]);
  const report = await fuzzIn(root, { file: "a.c", time: UNTIL_FOUND }, { model });
  expect(report.outcome).toBe("bug");
  expect(report.run.parts().at(-1)).toMatchObject({ text: expect.stringContaining("Incorrect API key") });
  expect(readdirSync(path.join(root, ".faultline/findings"))).toHaveLength(1);
});

const TREE = `${PRELUDE}struct node { char *name; };
struct node *grow(const char *text, void *pool) {
  if (text[0] == 'N') return NULL;
  static struct node made;
  made.name = text[0] == 'E' ? NULL : "leaf";
  return &made;
}
int parse(struct node *node, void *pool) {
  return node->name[0];
}
`;

test.each([
  ["in an object that the library made is confirmed", "E", "if (node) ", "bug"],
  ["of an argument that the model did not check is not", "N", "text[0] != 'E' && ", "inconclusive"],
])("under a model's harness, a null dereference %s", async (_name, seed, check, outcome) => {
  const body = `char *text = faultline_string(fuzz);\n  struct node *node = grow(text, NULL);\n  ${check}parse(node, NULL);`;
  const stop = answer({ worthAnotherRound: false, advice: "" });
  const script = [
    answer(),
    answer({ harness: harness(body), seeds: [seed] }),
    answer(CODE_AT_FAULT),
    answer(FEASIBLE),
    stop,
  ];
  expect(await withModel(TREE, script, 1)).toMatchObject({ outcome, findings: [{ kind: "null-dereference" }] });
});

test("a model that fails after its first answer is not asked again, and the rules finish the run", async () => {
  const model = await testModel([answer(), REFUSED]);
  const report = await fuzzIn(workspace({ "a.c": FAULTY }), { file: "a.c", time: UNTIL_FOUND }, { model });
  expect(report.outcome).toBe("bug");
  expect(model.requests).toHaveLength(2);
  expect(report.run.parts().at(-1)).toMatchObject({ text: expect.stringContaining("the rules did the rest") });
});

test("an overrun behind a checksum is confirmed from a model's harness and seeds, which it writes from the header", async () => {
  const header =
    "#include <stddef.h>\n#include <stdint.h>\n/* A frame starts with the seal of the rest. */\nuint64_t seal(const uint8_t *data, size_t size);\nint parse(const uint8_t *data, size_t size);\n";
  const source = `${PRELUDE}#include "a.h"
uint64_t seal(const uint8_t *data, size_t size) {
  uint64_t hash = 7;
  while (size--) hash = hash * 0x100000001b3u + *data++;
  return hash;
}
int parse(const uint8_t *data, size_t size) {
  uint64_t stored;
  if (size < 9) return 0;
  memcpy(&stored, data, 8);
  return (stored ^ seal(data + 8, size - 8)) % 4294967291u == 0 && data[8] == 0xfe ? data[size] : 0;
}
`;
  const body = `uint8_t *frame = faultline_output(size + 8);\n  uint64_t sum = seal(data, size);\n  memcpy(frame, &sum, 8);\n  memcpy(frame + 8, data, size);\n  parse(frame, size + 8);`;
  const root = workspace({
    "a.c": source,
    "a.h": header,
    "tests/use.c": 'void use(void) {\n  parse("sample frame", 12);\n}\n',
  });
  const script = [
    answer(),
    answer({ harness: harness(body), hexSeeds: ["fe"] }),
    answer(CODE_AT_FAULT),
    answer(FEASIBLE),
  ];
  const model = await testModel(script);
  const report = await fuzzIn(root, { file: "a.c", function: "parse", time: UNTIL_FOUND }, { model });
  expect(report.findings).toMatchObject([{ kind: "heap-buffer-overflow", verdict: "confirmed" }]);
  expect(model.requests[1]?.messages.at(-1)?.content).toMatch(
    /starts with the seal[\s\S]*In use[\s\S]*12 bytes: "sample frame"/,
  );
});
