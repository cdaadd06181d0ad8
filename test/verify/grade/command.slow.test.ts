import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { loadSchemas } from "../../cli/reports/schemas";
import { faultline } from "../../support/cli";
import { tempCopy, tempFolder } from "../../support/temp-workspace";

const FIXTURES = path.join(import.meta.dirname, "../mutation/fixtures");

const MAKEFILE = `\ufeffSIM ?= icarus
export PARAM_WIDTH := 8
export PYTHONPATH := $(PWD)/..
VERILOG_SOURCES += $(shell pwd)/../fifo.sv
TOPLEVEL = fifo
MODULE = test_scoreboard,test_more
ifeq ($(SIM),icarus)
COMPILE_ARGS += -P$(TOPLEVEL).WIDTH=$(PARAM_WIDTH)
endif
include $(shell cocotb-config --makefiles)/Makefile.sim
`.replaceAll("\n", "\r\n");

const MORE = `import os, cocotb

@cocotb.test()
async def sees_its_files_and_variables(dut):
    assert int(dut.WIDTH.value) == int(os.environ["PARAM_WIDTH"]) == int(open("../width.txt").read())
    assert len(dut.head) == 2
    open("new.txt", "x").close()

@cocotb.test()
async def is_wrong(dut):
    assert len(dut.data_out) == 9
`;

const OLD = `import cocotb
from cocotb.result import TestFailure

@cocotb.test()
def old(dut):
    dut.push <= 1
`;

const DRIVES_ONLY = `import cocotb

@cocotb.test()
async def drives(dut):
    dut.a.value, dut.b.value = 1, 0
    await cocotb.triggers.Timer(10, "ns")
`;

/** It imports from its own package and from a virtual environment, and reads and rewrites the logs beside it. */
const IN_A_PACKAGE = `import random, cocotb, bus_model
from .drive import drive

@cocotb.test()
@cocotb.parametrize(a=[0, 1])
async def agrees(dut, a):
    await drive(dut, a, a)
    open("last.log", "w").close()
    assert dut.y.value == bus_model.both(a, a) == int(open("golden.log").read()[a])

@cocotb.test()
async def falls_over_in_a_library(dut):
    await drive(dut, 1, 0)
    random.choice([0] * (1 - int(dut.y.value)))
`;

const DRIVE = `import cocotb

async def drive(dut, a, b):
    dut.a.value, dut.b.value = a, b
    await cocotb.triggers.Timer(10, "ns")
`;

describe("faultline grade", () => {
  it("passes a scoreboard, and fails the same stimulus with no checks", async () => {
    const root = tempCopy(FIXTURES);
    const grade = (...args: string[]) => faultline(root, ["grade", ...args], { FAULTLINE_MODEL: "no/such" });
    mkdirSync(path.join(root, "sim"));
    writeFileSync(path.join(root, "sim/Makefile"), MAKEFILE);
    writeFileSync(path.join(root, "sim/test_more.py"), MORE);
    writeFileSync(path.join(root, "width.txt"), "8");
    writeFileSync(path.join(root, "test_old.py"), OLD);

    const strong = await grade("sim", "--json");
    expect(strong.exitCode, strong.stderr).toBe(0);
    const { tests, coverage, mutation, failures } = JSON.parse(strong.stdout);
    expect(failures).toMatchObject([
      { test: "test_more.is_wrong", message: expect.stringContaining("test_more.py:11") },
    ]);
    expect(tests).toEqual({ passed: 2, failed: 1 });
    expect(coverage.lines.covered).toBeGreaterThan(10);
    expect(mutation.total).toBeGreaterThan(40);
    expect(mutation.killed / mutation.total).toBeGreaterThanOrEqual(0.85);

    // It trips the design's own assertion and $error, and indexes an empty list, on many mutants.
    const weak = await grade("sim/Makefile", "--tests", "test_nothing.py", "--sarif", "a.sarif", "--junit", "a.xml");
    expect(weak.exitCode, weak.stderr).toBe(1);
    expect(weak.stdout).toContain(`killed 0 of ${mutation.total} mutants`);
    expect(weak.stdout).toContain("-  assign full = count == DEPTH;\n+  assign full = count != DEPTH;");
    const { sarifErrors, junitErrors } = await loadSchemas();
    const [sarif, junit] = [
      JSON.parse(readFileSync(path.join(root, "a.sarif"), "utf8")),
      readFileSync(path.join(root, "a.xml"), "utf8"),
    ];
    expect([sarifErrors(sarif), await junitErrors(junit)]).toEqual([[], []]);
    expect(sarif.runs[0].results).toMatchObject(
      Array(mutation.total).fill({ ruleId: "surviving-mutant", level: "note" }),
    );
    expect(junit).toMatch(/name="mutation gate".*<failure .*killed 0 of/);

    const old = await grade("sim/Makefile", "--tests", "test_old.py");
    expect(old.stderr).toMatch(/cocotb 1\.x.*\ntest_old\.py:2: .*assert.*\ntest_old\.py:6: .*\.value = x/);
    expect(old.exitCode).toBe(2);
  });

  it("grades a design inside a Verilog testbench that has no ports", async () => {
    const root = tempFolder({
      "and2.v": "module and2(input a, b, output y);\n  assign y = a & b;\nendmodule\n",
      "tb.v":
        'module tb;\n  reg a, b;\n  wire y, n = !y;\n  initial begin $dumpfile("tb.vcd"); $dumpvars; end\n  and2 u(a, b, y);\nendmodule\n',
      Makefile: "VERILOG_SOURCES = $(PWD)/*.v\nCOCOTB_TOPLEVEL = tb\nCOCOTB_TEST_MODULES ?= none\n",
      "test.py": DRIVES_ONLY,
      "checks/__init__.py": "",
      "checks/drive.py": DRIVE,
      "checks/test_and.py": IN_A_PACKAGE,
      "checks/test_runner.py": "def test_runner(): pass\n",
      "checks/mutation_checks.py": "def judge(error): return 'check'\n",
      ".venv/lib/python3.9/site-packages/bus_model.py": "def both(a, b): return a & b\n",
      ".venv/lib/python3.9/site-packages/cocotb/__init__.py": "raise SystemExit('another cocotb')\n",
      "golden.log": "01",
      "last.log": "kept",
    });
    const { stdout, stderr } = await faultline(root, ["grade", "--json"], { COCOTB_TEST_MODULES: "test" });
    expect(JSON.parse(stdout).mutation, stderr).toMatchObject({
      total: 1,
      survivors: [{ file: "and2.v", line: 2, change: "a & b → a | b", changedOutputs: ["n", "y"] }],
    });

    const folder = await faultline(root, ["grade", "Makefile", "--tests", "checks", "--json"]);
    expect(JSON.parse(folder.stdout), folder.stderr).toMatchObject({
      tests: { passed: 3, failed: 0 },
      mutation: { killed: 0, total: 1 },
    });
    expect(readFileSync(path.join(root, "last.log"), "utf8")).toBe("kept");
  });

  it.each<[Record<string, string>, string[], RegExp]>([
    [{ "a.v": "" }, ["a.v"], /No tests were named/],
    [{ "t.py": "" }, ["--tests", "t.py"], /no Makefile beside the tests/],
    [{ "a.v": "", "tb.sv": "" }, ["a.v", "--tests", "tb.sv"], /Only cocotb tests/],
    [{ Makefile: "MODULE = t\nVERILOG_SOURCES = gone.v\n" }, [], /Makefile lists gone\.v, which does not exist/],
    [{ Makefile: "MODULE = t\nVHDL_SOURCES = a.vhd\n" }, [], /builds VHDL/],
    [{ "a.v": "", "x/t.py": "", "y/t.py": "" }, ["a.v", "--tests", "x/t.py", "--tests", "y/t.py"], /the same name/],
    [{ Makefile: "ifeq (a,b)\n" }, [], /make cannot read Makefile/],
  ])("refuses %o", async (files, args, message) => {
    const { exitCode, stderr } = await faultline(tempFolder(files), ["grade", ...args]);
    expect(stderr).toMatch(message);
    expect(exitCode).toBe(2);
  });
});
