import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { describeFailures } from "../../src/verify/evidence/failures";
import { prepareJob } from "../../src/verify/prepare";
import { runTests } from "../../src/verify/simulators/run-tests";
import type { Stage } from "../../src/verify/stages/stage";
import { assetPath } from "../../src/workspace/locations";
import { tempFolder } from "../support/temp-workspace";
import { testRun } from "../support/test-run";

const TWO_CLOCKS = {
  name: "two clocks and no reset",
  rtl: `module top (input logic a_clk, b_clk, input logic [3:0] x, output logic [3:0] y = 0, z = 0);
  always_ff @(posedge a_clk) y <= y + 1;
  always_ff @(posedge b_clk) z <= x == 9 ? 0 : x;
endmodule`,
  step: `def step(self, ports, clock):
        expected = {"y": self.y, "z": self.z}
        if clock == "a_clk":
            self.y = (self.y + 1) % 16
        else:
            self.z = ports.x
        return expected`,
  line: 3,
};
const NO_CLOCK = {
  name: "no clock",
  rtl: "module top (input logic [3:0] x, output logic [3:0] z);\n  assign z = x == 9 ? 0 : x;\nendmodule",
  step: 'def step(self, ports): return {"z": ports.x}',
  line: 2,
};

const TESTS = `import cocotb
from bench import start
from scoreboard import Scoreboard

@cocotb.test()
@cocotb.parametrize(limit=[9, 10])
async def test_sweep(dut, limit):
    board = Scoreboard(await start(dut))
    for x in range(limit):
        await board.cycle(x=x)
        await board.tb.tick(4)
`;

it.each([TWO_CLOCKS, NO_CLOCK])("the scoreboard keeps in step with $name", async ({ rtl, step, line }) => {
  const root = tempFolder({
    "top.sv": rtl,
    "verification/top/reference_model.py": `class ReferenceModel:\n    def __init__(self, parameters): self.y = self.z = 0\n    ${step}\n`,
    "verification/top/scoreboard.py": readFileSync(assetPath("stages/templates/scoreboard.py"), "utf8"),
    "verification/top/test_a.py": TESTS,
  });
  const job = await prepareJob(testRun(root), { source: "top.sv" }, undefined);

  const { tests } = await runTests(job.run, job.design);

  expect(tests).toMatchObject([{ status: "passed" }, { failure: { signal: "z", expected: "9", actual: "0" } }]);
  const told = await describeFailures(job, job.flow.stages[0] as Stage, tests.slice(1));
  expect(told).toContain(`- top.sv:${line}: `);
  expect(told).toMatch(/^ns .*\d\*$/m);
  expect(told).not.toContain("after the latest edge");
});
