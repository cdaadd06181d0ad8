import { readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { runProcess } from "../../../src/process/run";
import { findSimulation } from "../../../src/process/toolchain/simulation";
import type { DesignRequest } from "../../../src/verify/design/design";
import { loadDesign } from "../../../src/verify/design/load";
import { runTests } from "../../../src/verify/simulators/run-tests";
import { runStructural } from "../../../src/verify/structural/run";
import { writeTestbench } from "../../../src/verify/testbench/scaffold";
import { tempFolder } from "../../support/temp-workspace";
import { testRun } from "../../support/test-run";
import { leaveOnlyIcarus } from "./only-icarus";

const QUEUE = readFileSync(path.join(import.meta.dirname, "../structural/fixtures/queue.sv"), "utf8");
const IMMEDIATE = QUEUE.replace(/assert property .*/, "always @(posedge clk) assert (count <= DEPTH);");
const WIRE = "module m(input a, output y); assign y = a; endmodule";

const TESTS = `import cocotb
from bench import start

@cocotb.test()
async def test_word(dut):
    tb = await start(dut)
    tb.drive(in_valid=1, in_data=0x5A)
    assert (await tb.tick()).out_valid == 0
    tb.expect("out_data", 0x5A)

@cocotb.test()
async def test_unwritten(dut):
    tb = await start(dut)
    tb.expect("out_data", tb.sample().out_data)
`;

const load = (files: Record<string, string>, request: Partial<DesignRequest> = {}, settings = {}) =>
  loadDesign(testRun(tempFolder(files), { settings }), { path: Object.keys(files)[0] ?? "", ...request });

describe("choosing the simulator", () => {
  it.each([
    ["nothing", undefined, "auto", "auto", "verilator"],
    ["dut.yaml", undefined, "auto", "icarus", "icarus"],
    ["the setting over dut.yaml", undefined, "verilator", "icarus", "verilator"],
    ["the request over the setting", "icarus", "verilator", "auto", "icarus"],
  ] as const)("follows %s", async (_name, simulator, setting, inFile, chosen) => {
    const files = { "m.v": WIRE, "verification/m/dut.yaml": `simulator: ${inFile}` };
    expect((await load(files, { simulator }, { verify: { simulator: setting } })).simulator).toBe(chosen);
  });

  it("turns to Icarus for what only it takes, and says what is lost", async () => {
    const files = { "m.v": "module m(input a, on, output y);\n  wire x = a;\n  tranif1 (y, x, on);\nendmodule" };
    expect(await load(files)).toMatchObject({
      simulator: "icarus",
      notes: [
        expect.stringMatching(/^Verilator refuses the design \(m.v:3: /),
        expect.stringContaining("no line or toggle coverage"),
        expect.anything(),
      ],
    });
    await expect(load(files, { simulator: "verilator" })).rejects.toThrow(/^m.v:3: Unsupported/);
  });

  it("gives Icarus's own error where it was asked for and refuses", async () => {
    const source = "module m(input clk, a);\n  assert property (@(posedge clk) a |=> a);\nendmodule";
    await expect(load({ "m.sv": source }, { simulator: "icarus" })).rejects.toThrow(/^m.sv:2: .*Icarus/);
  });
});

describe("with no Verilator", () => {
  it("finds what a design needs, reads its interface, and explains what it cannot", async () => {
    await leaveOnlyIcarus();
    const design = await load(
      {
        "rtl/top.sv": `\`include "w.svh"
          module top #(parameter signed [7:0] N = -2, parameter S = "a") (
            input clock, rst_n, input signed [\`W-1:0] a, output [p::BITS-1:0] y);
            reg [7:0] rom [0:1];
            initial $readmemh(S, rom);
            flop u(clock, !rst_n, a[0], y[0]);
          endmodule`,
        "my lib/flop.v":
          "module flop(input c, r, d, output reg q); always @(posedge c, posedge r) if (r) q <= 0; else q <= d; endmodule",
        "p.sv": "package p; localparam BITS = 3; endpackage",
        "inc/w.svh": "`define W 5",
        "data/t.hex": "00",
      },
      { params: { S: "t.hex" } },
    );
    expect(design).toMatchObject({
      simulator: "icarus",
      files: ["p.sv", "rtl/top.sv", "my lib/flop.v"],
      dataFiles: { "t.hex": "data/t.hex" },
      ports: [{ name: "clock", line: 3 }, {}, { width: 5, signed: true }, { width: 3, direction: "output" }],
      parameters: [
        { name: "N", value: -2 },
        { name: "S", value: "t.hex" },
      ],
      clocks: [{ port: "clock", edge: "rising" }],
      resets: [{ port: "rst_n", active: "low", async: true, basis: "recognised" }],
    });

    await expect(load({ "m.v": "module m(input a);\n\n  assign = ;\nendmodule" })).rejects.toThrow(/^m.v:3: syntax/);
    await expect(load({ "m.v": `\n\`include "gone.vh"\n${WIRE}` })).rejects.toThrow(/^m.v:2: the included file/);
    await expect(load({ "m.v": WIRE }, { params: { X: "1" } })).rejects.toThrow("Only the parameters of m");
    await expect(load({ "m.v": WIRE }, { simulator: "verilator" })).rejects.toThrow("Verilator is not installed");
  });

  it.each([
    { kind: undefined, correct: "", buggy: "" },
    { kind: "missing-reset", correct: "count <= 0;", buggy: "" },
    { kind: "data-changed", correct: "if (push) memory[tail]", buggy: "if (in_valid) memory[tail]" },
    { kind: "assertion-failure", correct: "count <= DEPTH);", buggy: "count < DEPTH);" },
  ])("the structural checks confirm a planted bug and no other: $kind", async ({ kind, correct, buggy }) => {
    await leaveOnlyIcarus();
    const root = tempFolder({ "zähler/queue.sv": IMMEDIATE.replace(correct, buggy) });
    const run = testRun(root);
    const { findings, coverage } = await runStructural(run, await loadDesign(run, { path: "zähler/queue.sv" }));

    expect(coverage).toBeUndefined();
    expect(findings.filter(({ verdict }) => !kind || verdict === "confirmed").map((each) => each.kind)).toEqual(
      kind ? [kind] : [],
    );
    for (const { dir } of findings)
      expect(readFileSync(path.join(root, dir, "waveform.vcd"), "utf8")).toContain("out_valid");
  });
});

it("runs the same tests on either simulator under plain pytest, and an X matches nothing", async () => {
  const root = tempFolder({ "queue.sv": QUEUE, "verification/queue/test_queue.py": TESTS });
  const run = testRun(root);
  const design = await loadDesign(run, { path: "queue.sv", simulator: "icarus" });
  await writeTestbench(run, design);
  expect(design.assertions).toEqual([]);
  expect((await runTests(run, design)).tests).toMatchObject([
    { status: "passed" },
    { failure: { signal: "out_data", actual: "X" } },
  ]);

  const { python: command, env } = await findSimulation();
  const pytest = async (...options: string[]) => {
    const args = ["-m", "pytest", "verification/queue", ...options];
    return (await runProcess({ command, args, cwd: root, env, timeoutMs: 300_000, reads: [], writes: [] })).stdout;
  };
  expect(await pytest()).toContain("1 failed, 1 passed");
  expect(await pytest("--simulator=verilator")).toContain("2 passed");
});
