import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { loadDesign } from "../../../src/verify/design/load";
import { runMutation } from "../../../src/verify/mutation/run";
import { writeTestbench } from "../../../src/verify/testbench/scaffold";
import { tempFolder } from "../../support/temp-workspace";
import { testRun } from "../../support/test-run";

const RTL = readFileSync(path.join(import.meta.dirname, "fixtures/awkward.sv"), "utf8");
const HEAD = "import os, sys, cocotb\nfrom bench import signed, start\n";

const ARITHMETIC = `${HEAD}
runs = []

@cocotb.test()
async def sums(dut):
    runs.append(1)
    assert len(runs) == 1
    tb = await start(dut)
    for a, b in [(-128, -128), (127, 127), (5, -9), (3, 6)]:
        tb.drive(a=a, b=b)
        await tb.tick()
        tb.expect("mean", (a + b) >> 1)
        tb.expect("low", (a | b) & 15)
`;

const WAITING = `${HEAD}
@cocotb.test()
async def waits(dut):
    tb = await start(dut)
    while not (await tb.tick()).done:
        pass
`;

/** Each would kill every mutant, if it could tell a run with one from the first run, which has none. */
const PRYING = `${HEAD}
def surroundings(dut):
    return repr((sorted(os.environ.items()), cocotb.argv, sorted(each._name for each in dut), os.listdir()))

@cocotb.test()
async def looks_around(dut):
    seen, note = surroundings(dut), f"{os.environ.get('TMPDIR', '/tmp')}/seen-{os.getppid()}"
    if not os.path.exists(note):
        open(note, "w").write(seen)
    assert open(note).read() == seen and "faultline_active" not in seen

@cocotb.test()
async def fails_after_its_first_run(dut):
    os.mkdir(f"{os.environ.get('TMPDIR', '/tmp')}/ran-{os.getpgid(0)}")
    assert dut is not None
`;

it("runs the mutants that can matter, and credits only honest kills", async () => {
  const out = "verification/awkward";
  const root = tempFolder({
    "awkward.sv": RTL,
    [`${out}/test_sums.py`]: ARITHMETIC,
    [`${out}/test_waits.py`]: WAITING,
    [`${out}/test_pries.py`]: PRYING,
  });
  const run = testRun(root);
  const design = await loadDesign(run, { path: "awkward.sv", top: "awkward" });
  await writeTestbench(run, design);
  let tried = 0;
  const mutate = (...tests: string[]) => {
    tried = 0;
    return runMutation(run, design, { tests, onProgress: () => tried++ });
  };
  const linesOf = ({ survivors }: { survivors: { line: number }[] }) => [...new Set(survivors.map(({ line }) => line))];

  const untested = await mutate();
  expect(linesOf(untested)).toEqual([25, 30, 33, 34]);
  expect(untested.notes.join("\n")).toMatch(/unable to reach an output: 4\.[\s\S]*do not compile: 1\./);

  const pried = await mutate("test_pries.py::looks_around", "test_pries.py::fails_after_its_first_run");
  expect(pried).toMatchObject({ killed: 0, unreliable: [{ test: "test_pries.py::fails_after_its_first_run" }] });

  // The original's sum needs the width and sign of its destination, and `>>>` is told from `>>` only by them.
  const summed = await mutate("test_sums.py::sums");
  expect(linesOf(summed)).toEqual([33, 34]);
  expect(summed.unreliable).toEqual([]);
  expect(summed.survivors.find(({ change }) => change.includes("!="))?.changedOutputs).toEqual(["done"]);

  const both = await mutate("test_sums.py::sums", "test_waits.py::waits");
  expect(tried).toBe(summed.survivors.length);
  expect(both.notes).toContainEqual(expect.stringMatching(/hang: [1-9]/));
  expect(both.survivors.map(({ change }) => change)).not.toContain("rst → 1'b1");
  expect(await mutate("test_sums.py::sums", "test_waits.py::waits")).toEqual(both);
  expect(tried).toBe(0);

  writeFileSync(path.join(root, out, "test_sums.py"), ARITHMETIC.replace(/tb\.expect\("low".*/, ""));
  expect(linesOf(await mutate("test_sums.py::sums", "test_waits.py::waits"))).toContain(30);
});
