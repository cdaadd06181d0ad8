import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { reviewBugs } from "../../../src/verify/evidence/bugs";
import { saveBug } from "../../../src/verify/evidence/findings";
import { prepareJob } from "../../../src/verify/prepare";
import { runTests } from "../../../src/verify/simulators/run-tests";
import { assetPath } from "../../../src/workspace/locations";
import { tempFolder } from "../../support/temp-workspace";
import { testRun } from "../../support/test-run";
import { COUNTER, OUT } from "../flow-fixtures";

const RTL = COUNTER["counter.sv"]
  .replace(
    "input logic up,",
    "input logic up, input logic illegal, input logic odd, output logic out_valid, input logic out_ready, output logic [3:0] out_data,",
  )
  .replace(
    "endmodule",
    "  always @(posedge clk) {out_valid, out_data} <= {up, 4'd5};\n  always @(posedge clk) assume (!illegal);\nendmodule",
  );

const MODEL = `class ReferenceModel:
    def __init__(self, parameters):
        self.count = 0

    def step(self, ports):
        assert not ports.odd
        expected = {"count": self.count}
        self.count = 0 if ports.rst else min(3, self.count + ports.up)
        return expected
`;

const BODIES = {
  mixed_helpers:
    "tb.drive(up=1); await tb.tick(); board = Scoreboard(tb); await board.cycle(); await tb.reset(); await tb.tick(2)",
  real_bug: "Scoreboard(tb); tb.drive(up=1); await tb.tick(8)",
  wrong_side_of_edge: 'tb.drive(up=1); tb.expect("count", 1, await tb.tick())',
  wrong_by_hand: 'tb.drive(up=1); await tb.tick(2); tb.expect("count", 1)',
  illegal_input: "tb.drive(illegal=1); await tb.tick(2)",
  model_objects: "await Scoreboard(tb).cycle(odd=1)",
  too_wide: 'tb.drive(up=1); await tb.tick(4); tb.expect("count", 4)',
  not_valid: 'tb.expect("out_data", 0)',
};

const TESTS = Object.entries(BODIES).map(
  ([name, body]) => `@cocotb.test()\nasync def test_${name}(dut):\n    tb = await start(dut)\n    ${body}\n`,
);
const RECORDS = Object.keys(BODIES)
  .slice(1)
  .map(
    (name) => `<FG-A> <FC-B> <CK-C> <BG-${name}-90>
- Summary: ${name}
- Spec: "count stays at 3 once it is there"
- Location: counter.sv:8
- Cause: No limit.
- <TC-test_a.py::test_${name}>
`,
  );

it("confirms a bug only where the evidence does not point at the test", async () => {
  const root = tempFolder({
    ...COUNTER,
    "counter.sv": RTL,
    [`${OUT}/reference_model.py`]: MODEL,
    [`${OUT}/scoreboard.py`]: readFileSync(assetPath("stages/templates/scoreboard.py"), "utf8"),
    [`${OUT}/test_a.py`]: `import cocotb\nfrom bench import start\nfrom scoreboard import Scoreboard\n\n${TESTS.join("\n")}`,
    [`${OUT}/bugs.md`]: RECORDS.join("\n"),
  });
  const job = await prepareJob(testRun(root), { source: "counter.sv" }, undefined);

  const { tests } = await runTests(job.run, job.design);
  const { bugs, problems } = await reviewBugs(job, tests, false);

  expect(tests.filter(({ status }) => status === "passed")).toMatchObject([{ id: "test_a.py::test_mixed_helpers" }]);
  expect(problems).toEqual([
    expect.stringMatching(/wrong_side_of_edge contradicts the reference model/),
    expect.stringMatching(/wrong_by_hand contradicts the reference model/),
    expect.stringMatching(/illegal_input breaks the design's assumption/),
    expect.stringMatching(/model_objects stops at an assert in .*reference_model.py/),
  ]);
  const findings = [];
  for (const bug of bugs) findings.push(await saveBug(job, bug));
  expect(findings).toMatchObject([
    { message: "real_bug", verdict: "confirmed" },
    { message: "too_wide", verdict: "unconfirmed", reason: expect.stringContaining("count cannot hold the 4") },
    { message: "not_valid", verdict: "unconfirmed", reason: expect.stringContaining("while out_valid is low") },
  ]);

  // The trace leaves out the power-up reset, and marks the sample that the message speaks of.
  const { message, timeNs, recentCycles } = tests[1]?.failure ?? {};
  expect(message).toBe(`count is 0 at ${timeNs} ns, expected 3`);
  expect(recentCycles).toMatch(new RegExp(`^ns .* ${timeNs}\\*$`, "m"));
  expect(recentCycles).toMatch(/^count +0 +1 +2 +3 +0$/m);
});
