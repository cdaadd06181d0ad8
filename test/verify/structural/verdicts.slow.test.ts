import { describe, expect, it } from "vitest";
import { loadDesign } from "../../../src/verify/design/load";
import type { TestFailure } from "../../../src/verify/simulators/results";
import { judgeAssertion } from "../../../src/verify/structural/assertion-verdict";
import { judgePowerUp } from "../../../src/verify/structural/power-up-verdict";
import { judgeStall } from "../../../src/verify/structural/stall-verdict";
import { subjectOf } from "../../../src/verify/structural/subject";
import { tempFolder } from "../../support/temp-workspace";
import { testRun } from "../../support/test-run";
import { leaveOnlyIcarus } from "../simulators/only-icarus";

// These elaborate real RTL and supply the observation by hand, which spares a build for each row.
async function subject(ports: string, body: string, dutYaml = "") {
  const files = { "m.sv": `module m(input clk, ${ports});\n${body}\nendmodule\n`, "verification/m/dut.yaml": dutYaml };
  const run = testRun(tempFolder(files));
  const design = await loadDesign(run, { path: "m.sv" });
  return subjectOf(run, design);
}

const READERS: [string, () => Promise<void>][] = [
  ["Verilator", async () => {}],
  ["Icarus", leaveOnlyIcarus],
];

const failure = (signal: string, evidence: object): TestFailure => ({
  kind: "check",
  message: "",
  signal,
  at: { file: "m.sv", line: 2 },
  evidence: { ...evidence },
});

describe("an output that depends on power-up state", () => {
  const seen = { while_idle: true, persists: true };

  it.each(READERS)("is judged by what the unreset register is for, as %s reads it", async (_name, prepare) => {
    await prepare();
    const design = await subject(
      `input rst, input en, input load, input [3:0] d, input [1:0] at,
       output logic [3:0] counted, wrapped, staged, loadable, held, address, cleared, output logic busy, done_valid,
       output [3:0] stored, output floating, optional, output logic [3:0] ring, shifted, state`,
      `logic other; logic [3:0] next, memory [4];
       always_comb begin next = staged; if (en) next = staged - 1; end
       always_ff @(posedge clk) if (load || (en && address[1])) address <= load ? d : address + 2;
       always_ff @(posedge clk) cleared <= load || cleared == 9 ? 0 : cleared + 1;
       if (0) assign optional = en;
       assign stored = memory[at];
       always_ff @(posedge clk) if (rst) other <= 0; else begin
         other <= en;
         if (en) counted <= counted + 1;
         wrapped <= wrapped == 9 ? 0 : wrapped + 1;
         staged <= next;
         if (load) loadable <= d; else if (en) loadable <= loadable + 1;
         if (load) held <= d;
         ring <= {ring[2:0], ring[3] ^ ring[2]};
         if (load) shifted <= d; else shifted <= shifted >> 1;
         case (state) 0: if (en) state <= 1; 1: state <= 2; default: state <= 0; endcase
         if (load) busy <= 1; else if (en) busy <= 0;
         if (en) done_valid <= other;
         if (load) memory[at] <= d;
       end`,
    );
    const outputs = design.design.ports.filter(({ direction }) => direction === "output");
    const verdicts = outputs.map(({ name }) => [name, judgePowerUp(design, failure(name, seen)).verdict]);

    expect(Object.fromEntries(verdicts)).toEqual({
      counted: "confirmed",
      wrapped: "confirmed",
      staged: "confirmed",
      done_valid: "confirmed",
      ring: "confirmed",
      state: "confirmed",
      shifted: "note",
      loadable: "unconfirmed",
      busy: "unconfirmed",
      floating: "unconfirmed",
      cleared: "unconfirmed",
      address: "note",
      held: "note",
      optional: "note",
      stored: "note",
    });
  });

  it.each([
    ["", "unconfirmed"],
    ["if (0) always_ff @(posedge clk) if (rst) q <= 0;", "note"],
  ])("is suspect where the reset port is forgotten altogether: %j", async (leftOut, verdict) => {
    const design = await subject(
      "input rst, en, input [3:0] d, output logic [3:0] q",
      `always_ff @(posedge clk) if (en) q <= d; ${leftOut}`,
    );
    expect(judgePowerUp(design, failure("q", seen)).verdict).toBe(verdict);
  });

  it("is only noted for an address that a strobe qualifies", async () => {
    const design = await subject(
      "input rst, go, output logic mem_req, output logic [3:0] mem_addr, position",
      `always_ff @(posedge clk) mem_req <= !rst && go;
       always_ff @(posedge clk) mem_addr <= go ? 0 : mem_addr + 1;
       assign position = mem_addr;`,
    );
    expect(judgePowerUp(design, failure("mem_addr", seen)).verdict).toBe("note");
    expect(judgePowerUp(design, failure("position", seen)).verdict).toBe("unconfirmed");
  });

  it("is not confirmed under a reset that is only a guess, until the user declares it", async () => {
    const ports = "input clear, output logic [3:0] a, b";
    const body = "always_ff @(posedge clk) begin a <= a + 1; b <= clear ? 0 : b + 1; end";
    const declared = "resets: [{ port: clear, active: high }]";

    expect(judgePowerUp(await subject(ports, body), failure("a", seen))).toMatchObject({
      verdict: "unconfirmed",
      reason: expect.stringContaining("assumes that clear is an active-high reset"),
    });
    expect(judgePowerUp(await subject(ports, body, declared), failure("a", seen)).verdict).toBe("confirmed");
  });
});

describe("a change during a stall", () => {
  it("is confirmed only where no other input explains it and the port is surely data", async () => {
    const design = await subject(
      "input rst, mode, spare, out_ready, output logic out_valid, out_data, out_hint",
      "always_ff @(posedge clk) {out_valid, out_data, out_hint} <= rst ? 0 : {3{mode}};",
    );
    const verdict = (signal: string, active: string[]) =>
      judgeStall(design, failure(signal, { active_inputs: active })).verdict;

    expect(verdict("out_data", [])).toBe("confirmed");
    expect(verdict("out_valid", ["spare"])).toBe("confirmed");
    expect(verdict("out_valid", ["mode"])).toBe("unconfirmed");
    expect(verdict("out_hint", [])).toBe("unconfirmed");
  });

  it("is not confirmed for a receiver whose line cannot wait", async () => {
    const design = await subject(
      "input rst, line, out_ready, output logic out_valid, output logic [7:0] out_data",
      "logic [7:0] shift; always_ff @(posedge clk) begin shift <= {shift[6:0], line}; out_data <= shift; end",
    );
    expect(judgeStall(design, failure("out_data", {}))).toMatchObject({
      verdict: "unconfirmed",
      reason: expect.stringContaining("nothing can make line wait"),
    });
  });
});

describe("a failed assertion", () => {
  const counter = (input: string) =>
    `assert property (@(posedge clk) n < 9);\nalways_ff @(posedge clk) n <= rst ? 0 : n + 4'(${input});`;

  it.each([
    ["an enable", "en", "", {}, "confirmed"],
    ["an input with no known protocol", "grant", "", {}, "unconfirmed"],
    ["an input declared free", "grant", "free_inputs: [grant]", {}, "confirmed"],
    ["stimulus that broke an assumption", "en", "", { after_broken_assumption: true }, "unconfirmed"],
  ])("driven by %s", async (_name, input, dutYaml, evidence, verdict) => {
    const design = await subject(`input rst, ${input}, output logic [3:0] n`, counter(input), dutYaml);
    expect(judgeAssertion(design, failure("n", evidence)).verdict).toBe(verdict);
  });

  it("is the same finding after it has moved, and not the one that took its line", async () => {
    const ports = "input rst, en, output logic [3:0] n";
    const identityAt = async (line: number, body: string) => {
      const judgement = judgeAssertion(await subject(ports, body), { ...failure("n", {}), at: { file: "m.sv", line } });
      return "identity" in judgement ? judgement.identity : expect.unreachable(judgement.heading);
    };
    const edited = `assert property (@(posedge clk) n != 7);\n${counter("en")}`;

    const before = await identityAt(2, counter("en"));
    expect(await identityAt(3, edited)).toBe(before);
    expect(await identityAt(2, edited)).not.toBe(before);
  });
});
