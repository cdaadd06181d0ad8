import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { runProcess } from "../../../src/process/run";
import { findSimulation } from "../../../src/process/toolchain/simulation";
import { loadDesign } from "../../../src/verify/design/load";
import { runTests } from "../../../src/verify/simulators/run-tests";
import { writeTestbench } from "../../../src/verify/testbench/scaffold";
import { tempFolder } from "../../support/temp-workspace";
import { testRun } from "../../support/test-run";

const AWKWARD = readFileSync(path.join(import.meta.dirname, "fixtures/awkward.sv"), "utf8");

const PASSING = `import cocotb
from bench import PARAMETERS, start

@cocotb.test()
async def test_ports(dut):
    tb = await start(dut)
    tb.drive(in_=-1, wide=1 << 99, lanes=0x21, odd_name=1)
    seen = await tb.tick()
    assert (seen.total, seen.in_) == (0, 0xFF)
    tb.expect("total", -PARAMETERS["STEP"])
    tb.expect("inverse", (1 << 99) - 1)
    tb.expect("swapped", 0x12)
    tb.expect("entry", 0xCD)
    assert not hasattr(dut, "contents")
`;

const FAILING = `import cocotb
from bench import start

@cocotb.test()
async def test_mismatch(dut):
    tb = await start(dut)
    tb.expect("total", 0x2A)

@cocotb.test()
async def test_rtl_assertion(dut):
    tb = await start(dut)
    tb.drive(pair=7)
    await tb.tick()

@cocotb.test()
async def test_drives_output(dut):
    (await start(dut)).drive(total=1)

@cocotb.test(skip=True)
async def test_skipped(dut):
    pass
`;

const HANGING = `import cocotb

@cocotb.test()
async def test_hangs(dut):
    while True:
        pass
`;

const COVERAGE = `from bench import checkpoint
checkpoint("FG-SUM/FC-ADD/CK-NEGATIVE", lambda s: s.in_ > 127 and s.prev.in_ == 0)
checkpoint("FG-SUM/FC-ADD/CK-NEVER", lambda s: s.total == 99)
`;

async function prepare(root: string) {
  const run = testRun(root);
  const design = await loadDesign(run, { path: "my rtl/awkward.sv", params: { TABLE: "table.hex", STEP: "3" } });
  return { run, design, generated: await writeTestbench(run, design) };
}

function workspace(tests: Record<string, string>): string {
  return tempFolder({
    "my rtl/awkward.sv": Buffer.from(`\ufeff${AWKWARD.replaceAll("\n", "\r\n")}`, "utf16le"),
    "data/table.hex": "ab\r\ncd\r\n",
    ...Object.fromEntries(Object.entries(tests).map(([name, text]) => [`verification/awkward/${name}`, text])),
  });
}

// One test, since each workspace costs a build.
it("reports each test with its failure, checkpoints and coverage", async () => {
  const root = workspace({
    "test_passing.py": PASSING,
    "test_failing.py": FAILING,
    "test_broken.py": "import absent_module\n",
    "coverage_model.py": COVERAGE,
    "hanging.py": HANGING,
  });
  const { run, design } = await prepare(root);
  const result = await runTests(run, design, { seed: 7 });

  expect(result.tests).toMatchObject([
    {
      id: "test_failing.py::test_mismatch",
      status: "failed",
      seed: 7,
      failure: {
        kind: "check",
        at: { file: "verification/awkward/test_failing.py", line: 7 },
        signal: "total",
        expected: "42",
        actual: "0",
        timeNs: expect.any(Number),
        recentCycles: expect.stringMatching(/^total +0/m),
      },
    },
    { failure: { kind: "rtl-assertion", at: { file: "my rtl/awkward.sv", line: 33 } } },
    { failure: { kind: "crash", message: expect.stringContaining("total is an output") } },
    { status: "skipped" },
    { id: "test_passing.py::test_ports", status: "passed", checkpoints: { "FG-SUM/FC-ADD/CK-NEGATIVE": 1 } },
  ]);
  expect(result.errors).toEqual([expect.stringMatching(/test_broken.py does not load.*absent_module/s)]);
  expect(result.checkpoints).toEqual(["FG-SUM/FC-ADD/CK-NEGATIVE", "FG-SUM/FC-ADD/CK-NEVER"]);
  expect(result.coverage?.uncovered).toContainEqual({ file: "my rtl/awkward.sv", line: 29 });

  const traced = await runTests(run, design, { tests: ["test_failing.py::test_mismatch"], waveform: true });
  expect(readFileSync(path.join(root, traced.tests[0]?.failure?.waveform ?? ""), "utf8")).toContain("$enddefinitions");

  const hung = await runTests(run, design, { tests: ["hanging.py"], timeoutSeconds: 3 });
  expect(hung.tests).toMatchObject([{ status: "failed", failure: { kind: "timeout" } }]);

  const unknown = await runTests(run, design, { tests: ["test_passing.py::test_absent"] });
  expect(unknown).toMatchObject({ tests: [], errors: [expect.stringContaining("test_absent")] });

  writeFileSync(path.join(root, "verification/awkward/coverage_model.py"), COVERAGE.replace("NEVER", "NEGATIVE"));
  expect((await runTests(run, design)).errors).toEqual([expect.stringContaining("declared twice")]);
});

it("leaves tests that pass under plain pytest once moved, and fail once the RTL is broken", async () => {
  const first = workspace({ "test_passing.py": PASSING });
  const { generated } = await prepare(first);
  for (const file of generated) expect(readFileSync(path.join(first, file), "utf8")).not.toContain(first);
  const moved = tempFolder();
  cpSync(first, moved, { recursive: true });
  rmSync(first, { recursive: true });

  const tools = await findSimulation();
  const args = ["-m", "pytest", "verification/awkward"];
  const pytest = () =>
    runProcess({ command: tools.python, args, cwd: moved, env: tools.env, timeoutMs: 300_000, reads: [], writes: [] });
  expect((await pytest()).stdout).toContain("1 passed");
  writeFileSync(path.join(moved, "my rtl/awkward.sv"), AWKWARD.replace("~wide", "wide"));
  expect((await pytest()).stdout).toContain("1 failed");
});

it("does not overwrite a conftest.py of the user's", async () => {
  const root = workspace({ "conftest.py": "mine = True\n" });
  await expect(prepare(root)).rejects.toThrow("conftest.py is yours");
  expect(readFileSync(path.join(root, "verification/awkward/conftest.py"), "utf8")).toBe("mine = True\n");
});

it("names a C function that the design needs", async () => {
  const source = `module m(input int a, output int y);
    import "DPI-C" pure function int scramble(int a);
    assign y = scramble(a);
  endmodule`;
  const run = testRun(tempFolder({ "m.sv": source }));
  const design = await loadDesign(run, { path: "m.sv" });
  await writeTestbench(run, design);
  await expect(runTests(run, design)).rejects.toThrow("calls scramble through DPI");
});
