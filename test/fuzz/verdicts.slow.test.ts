import { describe, expect, test } from "vitest";
import { FIXTURES, fuzzIn, PRELUDE, reusedWorkspace, UNTIL_FOUND } from "./fuzzing";

const workspace = reusedWorkspace();
// The files in fixtures/samples lead straight to the rarer crashes, so a brief run meets them on any machine.
const fixtures = () => workspace(FIXTURES);

describe("a correct function is never called a bug", () => {
  test.each([
    "terminated",
    "documented_minimum",
    "asserted_minimum",
    "length_is_a_result",
    "limit_is_no_length",
    "exits",
    "result_array",
    "writable_buffer",
    "enum_index",
  ])("%s is clean at once", async (name) => {
    const report = await fuzzIn(fixtures(), { file: "correct.c", function: name });
    expect(report).toMatchObject({ outcome: "clean", findings: [] });
    expect(report.path).not.toContain("crash_analyzer");
  });

  test.each(["forwarded_array", "takes_ownership", "borrowed_result"])(
    "%s is clean once its harness is repaired",
    async (name) => {
      const report = await fuzzIn(fixtures(), { file: "correct.c", function: name, time: 3 });
      expect(report).toMatchObject({ outcome: "clean", findings: [] });
      expect(report.path).toContain("enhancer");
    },
  );

  test.each([
    ["asserted_content", /assertion is on the arguments/],
    ["unchecked_index", /which values of index/],
    ["table_lookup", /which values of which/],
    ["share", /which values of parts/],
    ["related_capacity", /twice as many bytes/],
    ["red_total", /may count groups/],
    ["guarded", /is internal.*run through guard did not/],
    ["guarded_public", /Every caller of guarded_public checks/],
    ["needs_setup", /may need set-up/],
    ["meter_feed", /may need more set-up/],
    ["zeroed_state", /zeroed struct ring/],
    ["firmware", /hardware register/],
    ["aborts", /stops the program itself/],
    ["unsized_output", /harness is at fault.*had to guess/],
  ])("%s is inconclusive, and says what is missing", async (name, explanation) => {
    const report = await fuzzIn(fixtures(), { file: "correct.c", function: name });
    expect(report).toMatchObject({ outcome: "inconclusive", explanation: expect.stringMatching(explanation) });
  });

  test("inputs that are shorter than a known crash still count as coverage", async () => {
    const source = `${PRELUDE}void f(const uint8_t *data, size_t size) {\n  if (size > 2) abort();\n}\n`;
    const root = workspace({ "a.c": source, ".faultline/corpus/a.c/f/short": "a" });
    const report = await fuzzIn(root, { file: "a.c", function: "f", time: 3 });
    expect(report).toMatchObject({ findings: [{ kind: "abort" }], coverage: { lines: { covered: 3, total: 3 } } });
  });
});

describe("a bug is confirmed", () => {
  test.each([
    ["length_first", "heap-buffer-overflow"],
    ["begin_and_end", "heap-buffer-overflow"],
    ["last_byte", "heap-buffer-overflow"],
    ["c_string", "heap-buffer-overflow"],
    ["output_capacity", "heap-buffer-overflow"],
    ["output_struct", "heap-buffer-overflow"],
    ["stack_feed", "heap-buffer-overflow"],
    ["scaler_feed", "FPE"],
    ["mixer_feed", "FPE"],
    ["from_reader", "stack-buffer-overflow"],
    ["from_file", "stack-buffer-overflow"],
    ["from_stdin", "stack-buffer-overflow"],
    ["missing_separator", "null-dereference"],
  ])("in %s", async (name, kind) => {
    const report = await fuzzIn(fixtures(), { file: "faulty.c", function: name, time: UNTIL_FOUND });
    expect(report).toMatchObject({ outcome: "bug", findings: [{ kind, verdict: "confirmed", function: name }] });
  });

  test("in a static function, through its public caller", async () => {
    const { findings } = await fuzzIn(fixtures(), { file: "faulty.c", function: "field_width", time: UNTIL_FOUND });
    const reason = expect.stringContaining("through the public function through_caller");
    expect(findings).toMatchObject([
      { kind: "null-dereference", verdict: "confirmed", function: "field_width", reason },
    ]);
  });
});
