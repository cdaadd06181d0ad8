import { expect, it, onTestFinished, vi } from "vitest";
import { loadDesign } from "../../../src/verify/design/load";
import { runTests } from "../../../src/verify/simulators/run-tests";
import { writeTestbench } from "../../../src/verify/testbench/scaffold";
import { tempFolder } from "../../support/temp-workspace";
import { testRun } from "../../support/test-run";
import { pypiPackage } from "../../support/third-party";

/** picker is on no registry, so plain Python stands in for the package that it would build. */
const BUILT = "class DUTAdder:\n    def add(self, a, b):\n        return (a + b) & 255\n";

const FIXTURE = `import pytest
from Adder import DUTAdder

@pytest.fixture
def dut():
    return DUTAdder()
`;

const TESTS = `from toffee.funcov import CovGroup
from Adder_api import *

def test_adds(dut):
    assert CovGroup("FG-ADD").name == "FG-ADD"
    assert dut.add(1, 2) == 3

def test_carries(dut):
    assert dut.add(255, 1) == 256
`;

it("runs tests written for toffee, with the design's package beside them", async () => {
  vi.stubEnv("PYTHONPATH", await pypiPackage("pytoffee", "0.3.1"));
  onTestFinished(() => void vi.unstubAllEnvs());
  const run = testRun(
    tempFolder({
      "Adder/Adder.v": "module Adder(input [7:0] a, b, output [7:0] y);\n  assign y = a + b;\nendmodule\n",
      "Adder/__init__.py": BUILT,
      "unity_test/tests/Adder_api.py": FIXTURE,
      "unity_test/tests/test_Adder.py": TESTS,
    }),
  );
  const design = await loadDesign(run, { path: "Adder/Adder.v", out: "unity_test" });
  await writeTestbench(run, design);
  expect(await runTests(run, design)).toMatchObject({
    errors: [],
    tests: [
      { id: "tests/test_Adder.py::test_adds", status: "passed", simulated: false },
      { id: "tests/test_Adder.py::test_carries", status: "failed", failure: { kind: "check" } },
    ],
  });
});
