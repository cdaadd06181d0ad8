import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { findSimulation } from "../../src/process/toolchain/simulation";
import { loadDesign } from "../../src/verify/design/load";
import { writeTestbench } from "../../src/verify/testbench/scaffold";
import { tempFolder } from "../support/temp-workspace";
import { testRun } from "../support/test-run";
import { pypiPackage } from "../support/third-party";
import { COUNTER, cocotbTest, OUT } from "./flow-fixtures";

const TESTS = {
  [`${OUT}/test_counts.py`]: cocotbTest('tb.drive(up=1); await tb.tick(2); tb.expect("count", 2)'),
  [`${OUT}/test_saturates.py`]: cocotbTest('tb.drive(up=1); await tb.tick(4); tb.expect("count", 3)'),
  [`${OUT}/test_resets.py`]: cocotbTest('tb.expect("count", 0)'),
  [`${OUT}/test_skipped.py`]: cocotbTest("pass", "skip=True"),
};

/** What a user commits, at another path, and pytest with nothing of Faultline's but the tools. */
async function checkout() {
  const original = tempFolder({ ...COUNTER, ...TESTS });
  const run = testRun(original);
  await writeTestbench(run, await loadDesign(run, { path: "counter.sv" }));
  const root = tempFolder();
  cpSync(original, root, { recursive: true, filter: (file) => path.basename(file) !== ".faultline" });
  rmSync(path.join(original, "counter.sv"));

  const tools = await findSimulation();
  const plugins = await Promise.all([pypiPackage("pytest-xdist", "3.8.0"), pypiPackage("execnet", "2.1.2")]);
  const env = { ...tools.env, PYTHONPATH: plugins.join(path.delimiter), PYTHONDONTWRITEBYTECODE: "1" };
  const pytest = async (...args: string[]) => {
    const results = tempFolder();
    const all = ["-m", "pytest", OUT, `--results-dir=${results}`, ...args];
    const { exitCode, stdout } = await execa(tools.python, all, { cwd: root, env, reject: false });
    const report = JSON.parse(readFileSync(path.join(results, "report.json"), "utf8"));
    const tests: { id: string; status: string; failure?: { message: string } }[] = report.tests;
    const verdicts = Object.fromEntries(tests.map(({ id, status, failure }) => [id, failure?.message ?? status]));
    return { exitCode, stdout, verdicts, errors: report.errors };
  };
  return { root, pytest };
}

test("the tests give the same verdicts on two workers as on one, from a cold build", async () => {
  const { root, pytest } = await checkout();
  const parallel = await pytest("-n", "2", "-v", "--waves");
  expect(parallel.stdout).toMatch(/\[gw0\].*(?:PASSED|FAILED)/);
  expect(parallel.stdout).toMatch(/\[gw1\].*(?:PASSED|FAILED)/);
  expect(parallel).toMatchObject({ exitCode: 1, errors: [] });
  expect(parallel.verdicts).toEqual({
    "test_counts.py::test_it": "passed",
    "test_resets.py::test_it": "passed",
    "test_saturates.py::test_it": expect.stringContaining("count is 0"),
    "test_skipped.py::test_it": "skipped",
  });
  expect(await pytest()).toMatchObject({ exitCode: 1, verdicts: parallel.verdicts });

  writeFileSync(path.join(root, "counter.sv"), "module counter(; endmodule\n");
  const broken = await pytest("-n", "2");
  expect(broken.stdout).toMatch(/could not build the design:[\s\S]*syntax error/);
  expect(broken.stdout).not.toContain("INTERNALERROR");
  expect(broken).toMatchObject({ exitCode: 3, errors: [expect.stringContaining("could not build")] });
});
