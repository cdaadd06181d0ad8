import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { loadDesign } from "../../../src/verify/design/load";
import { runStructural } from "../../../src/verify/structural/run";
import { tempCopy, tempFolder } from "../../support/temp-workspace";
import { testRun } from "../../support/test-run";
import { pypiPackage } from "../../support/third-party";

const fixture = (name: string) => readFileSync(path.join(import.meta.dirname, "fixtures", name), "utf8");
const QUEUE = fixture("queue.sv");

async function check(root: string, file: string) {
  const run = testRun(root);
  const design = await loadDesign(run, { path: file });
  return { run, design, result: await runStructural(run, design) };
}

const PLANTED = [
  { kind: "missing-reset", correct: "count <= 0;", buggy: "", at: "count <= count + push - pop" },
  {
    kind: "valid-dropped",
    correct: "assign out_valid = count != 0;",
    buggy: "assign out_valid = count != 0 && count != DEPTH - 1;",
    at: "assign out_valid",
  },
  {
    kind: "data-changed",
    correct: "if (push) memory[tail]",
    buggy: "if (in_valid) memory[tail]",
    at: "assign out_data",
  },
  { kind: "assertion-failure", correct: "count <= DEPTH);", buggy: "count < DEPTH);", at: "assert property" },
];

describe("the structural checks", () => {
  it.each(PLANTED)("confirm a planted $kind, and nothing else", async ({ kind, correct, buggy, at }) => {
    const source = QUEUE.replace(correct, buggy);
    const root = tempFolder({ "rtl/queue.sv": source });
    const { result } = await check(root, "rtl/queue.sv");

    const line = source.split("\n").findIndex((text) => text.includes(at)) + 1;
    expect(result.findings).toMatchObject([{ kind, verdict: "confirmed", file: "rtl/queue.sv", line }]);
    const folder = path.join(root, result.findings[0]?.dir ?? "");
    expect(readFileSync(path.join(folder, "waveform.vcd"), "utf8")).toContain("out_valid");
    expect(JSON.parse(readFileSync(path.join(folder, "finding.json"), "utf8")).evidence).toMatchObject({
      seed: 1,
      timeNs: expect.any(Number),
      reproduce: expect.stringMatching(/^pytest 'verification\/queue\/bench\/structural.py::test_/),
    });
  });

  it("find nothing in the correct queue, and cover all of it", async () => {
    const { result, design, run } = await check(tempFolder({ "queue.sv": QUEUE }), "queue.sv");

    expect(result).toMatchObject({ findings: [], notes: [], finished: true, tests: { failed: 0 } });
    expect(result.checks.map(({ status }) => status)).toEqual(Array(6).fill("passed"));
    expect(result.coverage?.lines.total).toBeGreaterThan(5);
    expect(result.coverage?.uncovered).toEqual([]);
    expect(design.assertions).toHaveLength(1);
    const todo = run.parts().find((part) => part.type === "todo");
    expect(todo?.items.map(({ status }) => status)).toEqual(Array(6).fill("completed"));
  });

  it("raise no alarm at a flush, unreset data or a rule for the inputs, and run a test that is there", async () => {
    const root = tempFolder({
      "tempting.sv": fixture("tempting.sv"),
      "verification/tempting/own_test.py": "def test_wrong():\n    assert 1 + 1 == 3\n",
    });
    const { result } = await check(root, "tempting.sv");

    expect(result.findings).toMatchObject([
      { kind: "test-failure", verdict: "unconfirmed", file: "verification/tempting/own_test.py" },
    ]);
    expect(result.notes).toEqual([
      expect.stringMatching(/data registers.*: captured, looked_up\.$/),
      expect.stringMatching(/rules for the inputs.*: tempting.sv:47\.$/),
    ]);
  });

  it("drive interface ports on two clocks through a wrapper, and blame the design's own line", async () => {
    const root = tempFolder({ "two_streams.sv": fixture("two_streams.sv"), "stream.sv": fixture("stream.sv") });
    const { result, design } = await check(root, "two_streams.sv");

    expect(design.clocks.map(({ port }) => port)).toEqual(["slow_clk", "clk"]);
    expect(design.handshakes).toMatchObject([
      { valid: "up_valid", data: ["up_data"], direction: "input" },
      { valid: "down_valid", data: ["down_data"], direction: "output" },
      { valid: "ticks_valid", data: ["ticks_data"], direction: "output" },
    ]);
    expect(design.ports.find(({ name }) => name === "ticks_ready")?.clock).toBe("slow_clk");
    expect(result.findings).toMatchObject([
      { kind: "data-changed", verdict: "confirmed", file: "two_streams.sv", line: 23 },
    ]);
  });

  it("do not call a design finished whose output never changes, and count its assignments as lines", async () => {
    const stuck = `module stuck(input [3:0] a, b, output y);
      wire [4:0] sum = a + b;
      assign y = sum == 31;
    endmodule`;
    const { result, design } = await check(tempFolder({ "stuck.v": stuck }), "stuck.v");

    expect(design.clocks).toEqual([]);
    expect(result.coverage).toMatchObject({ lines: { covered: 1, total: 2 }, uncovered: [{ line: 3 }] });
    expect(result).toMatchObject({ findings: [], finished: false });
    expect(result.checks.find(({ name }) => name === "stimulus")?.detail).toMatch(/^No output ever changed/);
  });

  it("find a reset that a later assignment overrides, and an X that only four states show", async () => {
    const root = tempFolder({ "overridden.v": fixture("overridden.v") });
    const { result } = await check(root, "overridden.v");

    expect(result.findings.toSorted((a, b) => a.line - b.line)).toMatchObject([
      { kind: "missing-reset", verdict: "confirmed", line: 19, message: expect.stringContaining("reset on line 15") },
      { kind: "missing-reset", verdict: "unconfirmed", line: 20, reason: expect.stringContaining("request may be") },
      { kind: "unknown-output", verdict: "unconfirmed", line: 25 },
    ]);
  });

  it("simulate a design that waits on delays, and whose ports are named like Verilator's methods", async () => {
    const source = `module slow(input clk, rst, name, eval, output reg trace);
      always @(posedge clk) begin #1; trace <= rst ? 0 : name ^ eval; end
    endmodule`;
    const { result, design } = await check(tempFolder({ "slow.v": source }), "slow.v");
    expect(design.timed).toBe(true);
    expect(result).toMatchObject({ findings: [], finished: true });
  });

  it("simulate a module of SERV, with its coverage and no confirmed finding", async () => {
    const serv = await pypiPackage("pythondata-cpu-serv", "1.2.0.post146");
    const root = tempCopy(path.join(serv, "pythondata_cpu_serv/verilog/rtl"));
    const { result } = await check(root, "serv_state.v");

    expect(result.finished).toBe(true);
    expect(result.findings.filter(({ verdict }) => verdict === "confirmed")).toEqual([]);
    expect(result.coverage?.lines.covered).toBeGreaterThan(10);
    expect(result.coverage?.toggles.covered).toBeGreaterThan(50);
    expect(existsSync(path.join(root, "verification/serv_state/dut.yaml"))).toBe(true);
  });
});
