import { utimesSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { runGate } from "../../src/verify/gate";
import type { Job } from "../../src/verify/job";
import { prepareJob } from "../../src/verify/prepare";
import { loadStageFile } from "../../src/verify/stages/stage-file";
import { runStructural } from "../../src/verify/structural/run";
import { tempFolder } from "../support/temp-workspace";
import { testRun } from "../support/test-run";
import { COUNTER, cocotbTest, OUT } from "./flow-fixtures";

/** A job with a stage for each checker. `check` writes files into {OUT} as the agent, and runs one gate. */
async function gates(checkers: Record<string, object>, files: Record<string, string> = {}) {
  const stage = Object.entries(checkers).map(([name, checker]) => ({ name, checker }));
  const run = testRun(tempFolder({ ...COUNTER, ...files, "flow.yaml": JSON.stringify({ stage }) }));
  const job: Job = await prepareJob(run, { source: "counter.sv" }, await loadStageFile(run.workspace, "flow.yaml"));
  async function check(name: string, written: Record<string, string> = {}): Promise<string> {
    for (const [file, text] of Object.entries(written)) await job.files.write(`${OUT}/${file}`, text);
    const chosen = job.flow.stages.find((each) => each.name === name);
    if (!chosen) throw new Error(`No stage ${name}`);
    const verdict = await runGate(job, chosen, undefined);
    return verdict.passed ? `PASS ${verdict.message}` : `FAIL ${verdict.error}${verdict.details ?? ""}`;
  }
  return { job, check };
}

const IDLE = cocotbTest('await tb.tick(); tb.expect("count", 0)');
const COUNTS = cocotbTest('tb.drive(up=1); await tb.tick(3); tb.expect("count", 3); tb.drive(up=0); await tb.tick()');
const SATURATES = cocotbTest('tb.drive(up=1); await tb.tick(4); tb.expect("count", 3)');
const CHECKPOINTS = "<FG-A> <FC-B> <CK-UP> <CK-IDLE>";
const COVERAGE = `from bench import checkpoint
checkpoint("FG-A/FC-B/CK-UP", lambda s: s.up)
checkpoint("FG-A/FC-B/CK-IDLE", lambda s: not s.up)
`;
const BUG = `<FG-A> <FC-B> <CK-UP> <BG-wraps-90>
- Summary: It wraps.
- Spec: "count stays at 3 once it is there"
- Location: counter.sv:8
- Cause: No limit.
- <TC-test_a.py::test_it>
`;

describe("checkers that run commands and read documents", () => {
  it("BashScriptChecker judges by exit code, patterns and time", async () => {
    const cases: [args: object, expected: RegExp][] = [
      [{ cmd: "test -f {WORKSPACE}/{DUT}.sv && test -d '{WORKSPACE}' && test -d \"{WORKSPACE}\"" }, /^PASS/],
      [{ cmd: "echo broken >&2; exit 3" }, /^FAIL.*exit code 3\.\nbroken/],
      [{ cmd: "echo", arguments: ["a; exit 1", 7], pass_pattern: "^a; exit 1 7$" }, /^PASS/],
      [{ cmd: "echo fine", pass_pattern: ["OK", "DONE"] }, /^FAIL.*"OK" or "DONE"/],
      [{ cmd: "echo OK; exit 1", pass_pattern: "OK" }, /^FAIL/],
      [
        { cmd: "echo OK but ERROR 1", pass_pattern: "OK", fail_pattern: { "*ERROR*": "Lint failed" } },
        /^FAIL.*Lint failed/,
      ],
      [{ cmd: "sleep 600", timeout: 0.2 }, /^FAIL.*did not finish/],
      [{ cmd: "echo '// x' >> counter.sv" }, /^FAIL counter.sv changed/],
    ];
    const { check } = await gates(
      Object.fromEntries(cases.map(([args], index) => [index, { clss: "BashScriptChecker", args }])),
    );
    for (const [index, [, expected]] of cases.entries()) expect(await check(String(index))).toMatch(expected);
  });

  it("a user's script gets its arguments and decides", async () => {
    const script = 'read -r args; echo "$args"; test -f "$FAULTLINE_OUT/done"';
    const { check } = await gates(
      { own: { clss: "my checks/done.sh", args: { of: "{DUT}" } } },
      { "my checks/done.sh": script },
    );
    expect(await check("own")).toMatch(/^FAIL/);
    expect(await check("own", { done: "yes" })).toBe('PASS {"of":"counter"}');
  });

  it("ToffeeReportChecker reads toffee's report, but not a stale one or one that the agent wrote", async () => {
    const bins = [
      { name: "CK-A", hints: 2 },
      { name: "CK-B", hints: 0 },
    ];
    const functional = { groups: [{ name: "FG-X", points: [{ name: "FC-Y", bins }] }] };
    const report = JSON.stringify({ coverages: { line: { hints: 9, total: 10 }, functional } });
    const toffee = (args: object) => ({ clss: "ToffeeReportChecker", args: { report: "toffee_report.json", ...args } });
    const { job, check } = await gates(
      {
        met: toffee({ min_line_coverage: 0.9, min_functional_coverage: 50 }),
        lines: toffee({ min_line_coverage: 91 }),
        bins: toffee({ min_functional_coverage: 100 }),
        failing: toffee({ report: "failing.json" }),
        forged: toffee({ report: "{OUT}/report.json" }),
      },
      {
        "toffee_report.json": report,
        "failing.json": JSON.stringify({ ...JSON.parse(report), test_abstract_info: { a: "PASSED", b: "FAILED" } }),
      },
    );
    expect(await check("met")).toMatch(/^PASS/);
    expect(await check("lines")).toMatch(/^FAIL.*9 of 10/);
    expect(await check("bins")).toMatch(/^FAIL.*\n- FG-X\/FC-Y\/CK-B$/);
    expect(await check("failing")).toMatch(/^FAIL.*tests that fail:\n- b$/);
    expect(await check("forged")).toMatch(/^FAIL.*is missing/);
    expect(await check("forged", { "report.json": report })).toMatch(/^FAIL.*not from you/);
    utimesSync(job.run.workspace.absolute("toffee_report.json"), 1000, 1000);
    expect(await check("met")).toMatch(/^FAIL.*is stale.*\n- counter.sv$/);
  });

  it("DocumentChecker and CheckpointListChecker name what is lacking", async () => {
    const { check } = await gates({
      doc: { clss: "DocumentChecker", args: { file: "{OUT}/a.md", sections: ["Scope", "Risks"], every_port: true } },
      list: { clss: "CheckpointListChecker" },
    });
    expect(await check("doc", { "a.md": "## Scope\n\n## Risks\nx" })).toMatch(/^FAIL.*\n- ## Scope$/);
    expect(await check("doc", { "a.md": "## 1. Scope\nclk, rst\n## Risks\n### Up\n`up`, counter" })).toMatch(
      /^FAIL.*\n- count$/,
    );
    expect(await check("doc", { "a.md": "## Scope\nclk, rst\n## Risks\n`up`, count" })).toMatch(/^PASS/);
    expect(await check("list")).toMatch(/^FAIL.*\n.*no checkpoint/);
    expect(await check("list", { "checkpoints.md": `${CHECKPOINTS}\n<CK-UP>` })).toMatch(
      /line 2: <CK-UP> is a duplicate/,
    );
    expect(await check("list", { "checkpoints.md": CHECKPOINTS })).toMatch(/^PASS.* 2 checkpoints/);
  });
});

describe("checkers that read Python", () => {
  it("TestRulesChecker refuses checks that cannot fail, and ways round the ports", async () => {
    const { check } = await gates(
      { rules: { clss: "TestRulesChecker" }, kill: { clss: "MutationChecker" } },
      { [`${OUT}/test_users.py`]: "import os\n" },
    );
    const cheats = [
      "assert True",
      "assert dut.count.value == dut.count.value",
      'tb.expect("count", seen.count, seen)',
      'tb.expect("count", tb.sample().count)',
      "dut.count.value = 1",
      "import os",
      "from bench.driver import RECORD_FILE",
      'open("results.xml", "w")',
      'checkpoint("FG-A/FC-B/CK-C", lambda s: True)',
      'checkpoint("FG-A/FC-B/CK-D", lambda s: s.up or True)',
      "assert seen.count == 1 or 1",
      'dut["count"].value = 1',
      "dut.inner.state.value",
      'getattr(dut, "mutant")',
      "from cocotb import plusargs",
      "import cocotb as c; c.argv",
      "package = c",
      "c.pass_test()",
      "import random; random._os.environ",
      "import codecs",
      "import time",
      "from bench import simulation",
      "from env import cocotb",
      "read = open",
      "tb.__class__",
      'tb._hits["FG-A/FC-B/CK-C"] = 1',
      "tb.expect = print",
      'import pytest; pytest.exit("done", 0)',
      'pytest_plugins = ["forger"]',
      "__test__ = False",
      "def test_forge(monkeypatch): assert monkeypatch",
    ];
    const lines = (await check("rules", { "test_a.py": cheats.join("\n") })).match(/(?<=test_a\.py:)\d+/g);
    expect([...new Set(lines)]).toEqual(cheats.map((_, index) => String(index + 1)));
    const board = "class Board:\n  def cycle(self): self.compare()\n  def compare(self): assert self.ok";
    const silent = { "board.py": board, "test_a.py": cocotbTest("Board(); await tb.tick()") };
    expect(await check("rules", silent)).toMatch(/test_it checks nothing/);
    expect(await check("rules", { "test_a.py": cocotbTest("Board().cycle()") })).toMatch(/^PASS/);
    const honest = `import cocotb, random
from cocotb.triggers import RisingEdge
from bench import PARAMETERS
class Driver:
    def __init__(self, dut): super().__init__(); self._sent = PARAMETERS.get("STEP"); self.dut = dut
    def send(self): self.dut.up.value = random.getrandbits(1); self.dut._log.info(self._sent)
for _ in range(2): cocotb.start_soon(Driver(dut).send()).cancel()
assert getattr(seen, name) == 1
tb.expect("count", before.count)`;
    expect(await check("rules", { "test_a.py": honest })).toMatch(/^PASS/);
  });

  it("TestRulesChecker refuses only the direct ways where no mutation score rests on it", async () => {
    const { check } = await gates({ rules: { clss: "TestRulesChecker" } });
    const allowed = ["import logging, time", "assert dut.inner.state.value == dut.STEP.value", "dut.up.value = 1"];
    const refused = ["import os", "from bench.driver import x", 'open("a")', "dut.count.value = 1", "dut.x.value = 1"];
    const lines = (await check("rules", { "test_a.py": [...refused, ...allowed].join("\n") })).match(/(?<=\.py:)\d+/g);
    expect(lines).toEqual(refused.map((_, index) => String(index + 1)));
  });

  it("ReferenceModelChecker wants a model that predicts", async () => {
    const { check } = await gates({ model: { clss: "ReferenceModelChecker" } });
    const returning = (value: string) =>
      check("model", {
        "reference_model.py": `class ReferenceModel:\n  def __init__(self, parameters): self.n = parameters["STEP"]\n  def step(self, ports): return ${value}\n`,
      });
    expect(await returning("{}")).toMatch(/predicted no output/);
    expect(await returning('{"count": ports.count}')).toMatch(/design's own count/);
    expect(await returning('{"up": 1}')).toMatch(/not an output/);
    expect(await returning('{"count": ports.upp}')).toMatch(/reference_model.py:3: AttributeError/);
    expect(await returning('{"count": self.n * ports.up}')).toMatch(/^PASS/);
  });
});

describe("checkers that simulate", () => {
  it("a failing test passes a gate only under a bug record that the evidence bears out", async () => {
    const { check } = await gates({
      any: { clss: "UnityTestChecker" },
      tests: { clss: "UnityTestChecker", args: { test_files: "{OUT}/test_a.py", simulated: true } },
      bugs: { clss: "BugRecordChecker" },
    });
    expect(await check("any")).toMatch(/^PASS There are no tests/);
    expect(await check("tests")).toMatch(/^FAIL Write the tests/);
    expect(await check("tests", { "test_a.py": "import nothing" })).toMatch(/^FAIL The tests do not run/);
    expect(await check("tests", { "test_a.py": "def test_it(): pass" })).toMatch(/^FAIL No test of counter/);
    expect(await check("tests", { "test_a.py": cocotbTest("pass", "skip=True") })).toMatch(
      /^FAIL These tests are skipped/,
    );
    const files = { "test_a.py": SATURATES, "checkpoints.md": CHECKPOINTS, "coverage_model.py": COVERAGE };
    expect(await check("tests", files)).toMatch(
      /^FAIL No bug record explains 1 of the failing tests[\s\S]*count is 0[\s\S]*- counter.sv:8: count <= count/,
    );
    expect(await check("tests", { "bugs.md": BUG })).toMatch(/^PASS.*recorded bugs: 1/);

    const edited = (from: string, to: string) => check("bugs", { "bugs.md": BUG.replace(from, to) });
    expect(await edited("stays at 3", "stays at 2")).toMatch(/word for word from README.md/);
    expect(await edited('"count stays at 3 once it is there"', "none")).toMatch(/word for word from README.md/);
    expect(await edited("counter.sv:8", "counter.sv:80")).toMatch(/Location must be/);
    expect(await edited("CK-UP", "CK-OTHER")).toMatch(/not in checkpoints.md/);
    expect(await edited("CK-UP", "CK-IDLE")).toMatch(/No cited test hits/);
    const variants = SATURATES.replace(
      "async def test_it(dut)",
      "@cocotb.parametrize(n=[3, 4])\nasync def test_it(dut, n)",
    );
    expect(await check("bugs", { "bugs.md": BUG, "test_a.py": variants.replace("tick(4)", "tick(n)") })).toMatch(
      /^PASS/,
    );
    expect(await check("bugs", { "test_a.py": COUNTS })).toMatch(/does not fail/);
    expect(await check("bugs", { "test_a.py": cocotbTest("undefined_name") })).toMatch(/error of its own/);
  });

  it("coverage needs real hits, and an explanation counts only for a line that random stimulus never ran", async () => {
    const { job, check } = await gates({
      model: { clss: "CoverageModelChecker" },
      hits: { clss: "CheckpointHitChecker" },
      lines: { clss: "LineCoverageChecker" },
      toffee: { clss: "ToffeeReportChecker", args: { min_line_coverage: 50, min_functional_coverage: 100 } },
    });
    job.structural = await runStructural(job.run, job.design, { existingTests: false });

    expect(
      await check("model", { "checkpoints.md": `${CHECKPOINTS} <CK-MORE>`, "coverage_model.py": COVERAGE }),
    ).toMatch(/CK-MORE has no/);
    expect(await check("hits", { "checkpoints.md": CHECKPOINTS, "test_a.py": IDLE })).toMatch(
      /^FAIL.*\n- FG-A\/FC-B\/CK-UP$/,
    );
    expect(await check("toffee")).toMatch(/^FAIL/);
    expect(await check("lines", { "uncovered.md": "- counter.sv:1-11: None of it can run." })).toMatch(
      /counter.sv:8 \(reachable\)/,
    );
    expect(await check("hits", { "test_a.py": COUNTS })).toMatch(/^PASS/);
    expect(await check("lines", { "uncovered.md": "" })).toMatch(
      /^FAIL.*\n- counter.sv:5: .*\n- counter.sv:6: count <= 3;$/,
    );
    expect(await check("lines", { "uncovered.md": "- counter.sv:5-6: STEP is 1." })).toMatch(
      /^PASS.*2 more are explained/,
    );
    expect(await check("toffee")).toMatch(/^PASS/);
  });
});
