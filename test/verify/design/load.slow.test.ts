import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { describeDesign } from "../../../src/verify/design/describe";
import type { DesignRequest } from "../../../src/verify/design/design";
import { loadDesign } from "../../../src/verify/design/load";
import { suspectLines } from "../../../src/verify/design/suspects";
import { tempFolder } from "../../support/temp-workspace";
import { testRun } from "../../support/test-run";

type Files = Record<string, string | Uint8Array>;

const load = (files: Files, request: Partial<DesignRequest> = {}) =>
  loadDesign(testRun(tempFolder(files)), { path: Object.keys(files)[0] ?? "", ...request });

const COUNTER = `module m #(parameter W = 4) (input clk, input rst, input mode, output logic [W-1:0] q);
  always_ff @(posedge clk)
    if (rst) q <= 0;
    else q <= q + mode;
endmodule
`;

describe("finding the sources", () => {
  it("gathers submodules, packages, includes and macros from across the workspace, in order", async () => {
    const design = await load({
      "rtl/top.sv": `\`include "widths.svh"
        module top import outer::*; (input [\`WIDTH-1:0] a, output word_t y);
          leaf u(.a(a[\`BIT]), .y(y[0]));
          \`ifdef NEVER broken b(); \`endif
        endmodule`,
      "rtl/broken.sv": "module broken; not verilog endmodule",
      "my lib/cells.v": "module leaf(input a, output y); assign y = a; endmodule",
      "pkg/a.sv": "package outer; typedef logic [inner::N-1:0] word_t; endpackage",
      "pkg/b.sv": "package inner; localparam N = 3; endpackage",
      "inc/widths.svh": "`define WIDTH 5",
      "inc/bits.vh": "`define BIT 1",
    });

    expect(design.files).toEqual(["inc/bits.vh", "pkg/b.sv", "pkg/a.sv", "rtl/top.sv", "my lib/cells.v"]);
    expect(design.includes).toEqual(["inc/widths.svh"]);
    expect(design.ports.map(({ name, width }) => [name, width])).toEqual([
      ["a", 5],
      ["y", 3],
    ]);
  });

  it("reads old code that uses a SystemVerilog keyword as a name", async () => {
    const design = await load({ "m.v": "module m(input bit, output do); assign do = bit; endmodule" });
    expect(design.ports.map(({ name }) => name)).toEqual(["bit", "do"]);
  });

  it("compiles what a filelist says: its defines, its parameters, and from a library only what is used", async () => {
    const design = await load({
      "sim/all.f": '+incdir+../inc +define+WIDE\n-GNAME="fast one" -GMASK=0xF0000000F\n-y ../lib\n../m.sv',
      "m.sv": `\`include "w.svh"
        module m #(parameter string NAME, parameter [35:0] MASK = 0)(input [\`W-1:0] a, output y); leaf u(a[0], y); endmodule`,
      "inc/w.svh": "`ifdef WIDE\n`define W 9\n`else\n`define W 1\n`endif",
      "lib/leaf.v": "module leaf(input a, output y); assign y = a; endmodule",
      "lib/unused.v": "not verilog",
      "leaf.v": "module leaf(input other); endmodule",
    });
    expect(design).toMatchObject({
      files: ["m.sv", "lib/leaf.v"],
      ports: [{ width: 9 }, { width: 1 }],
      parameters: [
        { name: "NAME", value: "fast one" },
        { name: "MASK", value: 0xf0000000f },
      ],
    });
  });

  it("defines the macro that a connected port is behind", async () => {
    const design = await load({
      "m.sv": "module m(input a, output y); leaf u(.a, .trace(y)); endmodule",
      "leaf.sv": "module leaf(\n`ifdef TRACE\n  output logic [0:0] trace,\n`endif\n  input a); endmodule",
    });
    expect(design).toMatchObject({ defines: { TRACE: "1" }, notes: [expect.stringContaining("the port trace")] });
  });

  it("takes another file for a name when the nearest does not fit", async () => {
    const design = await load({
      "rtl/m.sv": "module m(input [sizes::BITS-1:0] a); endmodule",
      "rtl/sizes.sv": "package sizes; localparam OTHER = 1; endpackage",
      "shared/all.sv": "package sizes; localparam BITS = 6; endpackage",
    });
    expect(design).toMatchObject({ ports: [{ width: 6 }], notes: [expect.stringContaining("shared/all.sv was used")] });
  });

  it.each([
    [{}, 4],
    [{ T: "logic [8:0]" }, 9],
    [{ T: "p::pair_t" }, 3],
  ])("gives a port whose type is a parameter its width, with %j", async (params, width) => {
    const files = {
      "m.sv": "module m #(parameter type T = logic [3:0])(input T a, output T y); assign y = a; endmodule",
      "p.sv": "package p; typedef struct packed { logic [1:0] a; logic b; } pair_t; endpackage",
    };
    expect((await load(files, { params })).ports).toMatchObject([{ width }, { width }]);
  });

  it("gives each element in an array of interfaces its own ports and its own logic", async () => {
    const source = `interface bus; logic valid, ready; modport sink(input valid, output ready); endinterface
      module m #(parameter N = 1)(input stop, bus.sink lane [N-1:0]);
        assign lane[0].ready = !stop;
        assign lane[1].ready = !lane[0].valid;
      endmodule`;
    const design = await load({ "m.sv": source }, { params: { N: "2" } });
    expect(design.handshakes).toMatchObject([{ valid: "lane_1_valid" }, { valid: "lane_0_valid" }]);
    expect(design.ports.filter(({ follows }) => follows)).toMatchObject([
      { name: "lane_1_ready", follows: ["lane_0_valid"] },
      { name: "lane_0_ready", follows: ["stop"] },
    ]);
  });

  it("says that Verilog came from Chisel, and that a memory's file is missing", async () => {
    const source = `// Generated by CIRCT firtool
      module m(input a, output y); reg rom [2]; initial $readmemb("gone.bin", rom); assign y = rom[a]; endmodule`;
    expect((await load({ "m.sv": source })).notes).toEqual([
      expect.stringContaining("m.sv:2 reads gone.bin"),
      expect.stringContaining("emitted from Chisel"),
    ]);
  });

  it("defines SYNTHESIS, and says so, where simulation-only code cannot compile", async () => {
    const source = "module m(input a);\n`ifndef SYNTHESIS\ninitial $display(tb.id);\n`endif\nendmodule";
    const design = await load({ "m.sv": source });
    expect(design).toMatchObject({ defines: { SYNTHESIS: "1" }, notes: [expect.stringContaining("m.sv:3")] });
  });

  it.each([
    ["a byte order mark and CRLF", Buffer.from(`\ufeff${COUNTER.replaceAll("\n", "\r\n")}`)],
    ["UTF-16", Buffer.from(`\ufeff${COUNTER}`, "utf16le")],
    ["Latin-1", Buffer.from(`${COUNTER}// Zähler`, "latin1")],
  ])("reads a file saved with %s", async (_name, bytes) => {
    const design = await load({ "zähler 1/m.sv": bytes });
    expect(design.ports.at(-1)).toMatchObject({ name: "q", width: 4, file: "zähler 1/m.sv", line: 1 });
  });
});

describe("RTL that cannot be simulated", () => {
  const ENCRYPTED =
    "`pragma protect begin_protected\n`pragma protect data_block\nQUJD\n`pragma protect end_protected\n";
  const using = (cell: string) => `module m(input a);\n  ${cell} u(a);\nendmodule`;

  it.each<[string, Files, RegExp]>([
    ["a syntax error", { "m.sv": "module m(input a);\n\n  assign = ;\nendmodule" }, /^m.sv:3: syntax error/],
    ["a missing module", { "m.sv": using("gone") }, /^m.sv:2: no file .* declares the module gone/],
    ["a vendor's cell", { "m.sv": using("BUFGCE") }, /^m.sv:2: BUFGCE looks like a vendor's cell/],
    ["VHDL", { "m.sv": using("core"), "c.vhd": "entity Core is end;" }, /core is a VHDL entity, in c.vhd.*ghdl/],
    ["UVM", { "m.sv": "module m(input a); import uvm_pkg::*; endmodule" }, /UVM/],
    ["a parameter with no default", { "m.sv": "module m #(parameter W)(input [W:0] a); endmodule" }, /--param W=/],
    ["a generic interface", { "m.sv": "\nmodule m(interface any, output y); endmodule" }, /^m.sv:2: .*write a wrapper/],
    [
      "a placeholder type",
      { "m.sv": "module m #(parameter type T = logic)(input T a, output y);\nassign y = a.valid; endmodule" },
      /^m.sv:2: .*--param NAME=PACKAGE::TYPE/,
    ],
    ["encrypted IP", { "m.sv": using("core"), "core.v": ENCRYPTED }, /^core.v is encrypted.*plain Verilog model/],
    ["a missing include", { "m.sv": '\n`include "gone.svh"\nmodule m(input a); endmodule' }, /^m.sv:2: .*gone.svh/],
    ["a real port", { "m.sv": "module m(input real volts); endmodule" }, /^m.sv:1: the port volts .* wrapper/],
  ])("names %s and the way round it", async (_name, files, message) => {
    await expect(load(files)).rejects.toMatchObject({ name: "UserError", message: expect.stringMatching(message) });
  });
});

describe("inference", () => {
  it("follows clocks and resets through submodules, gates and synchronisers", async () => {
    const design = await load({
      "m.sv": `module flop(input c, r, d, output logic q);
          always_ff @(posedge c or negedge r) if (!r) q <= 0; else q <= d;
        endmodule
        module m(input wr_clk, slow, gate, arst, reset, preset_value, test_en, a, b, output x, output logic y, z);
          logic synced;
          flop u(.c(wr_clk & (gate | test_en)), .r(~arst), .d(a), .q(x));
          always_ff @(posedge wr_clk) z <= preset_value;
          always_ff @(negedge slow) begin synced <= reset; y <= synced == 1'b0 ? 1'b0 : b; end
        endmodule`,
    });

    expect(design.clocks).toMatchObject([
      { port: "wr_clk", edge: "rising" },
      { port: "slow", edge: "falling" },
    ]);
    expect(design.resets).toEqual([
      { port: "arst", active: "high", async: true, basis: "recognised" },
      { port: "reset", active: "low", async: false, basis: "recognised" },
    ]);
    expect(design.tieOffs).toEqual({ test_en: 0 });
    const clockOf = (name: string) => design.ports.find((port) => port.name === name)?.clock;
    expect(["a", "x", "b", "y"].map(clockOf)).toEqual(["wr_clk", "wr_clk", "slow", "slow"]);
  });

  it.each([
    ["guards nothing", "push - pop", "", ["push", "pop"], []],
    ["guards one request", "push - (pop && !empty)", "", [], ["pop"]],
    ["forbids a push", "push - (pop && !empty)", "always @(posedge clk) assert (!push || !full);", ["push"], ["pop"]],
  ])("drives a queue that %s within its rules", async (_name, change, assertion, interlocked, freeInputs) => {
    const design = await load({
      "m.sv": `module m(input clk, rst, push, pop, output full, empty);
        logic [2:0] n;
        assign full = n == 4, empty = n == 0;
        always_ff @(posedge clk) n <= rst ? 0 : n + ${change};
        ${assertion}
      endmodule`,
    });
    expect(design).toMatchObject({ interlocks: interlocked.map((input) => ({ input })), freeInputs });
  });

  it("only guesses at a reset whose name and use disagree", async () => {
    const design = await load({ "m.sv": COUNTER.replaceAll("rst", "rst_n") });
    expect(design.resets).toMatchObject([{ port: "rst_n", active: "high", basis: "guessed" }]);
    expect(design.notes).toEqual([expect.stringContaining("rst_n is named as active low")]);
  });

  it("takes a second reset for one only if it has registers of its own, and points out a latch", async () => {
    const design = await load({
      "m.sv": `module m(input clk, rst, rst_rx, reset_count, d, output logic a, b, c);
        always_ff @(posedge clk) a <= rst || reset_count ? 0 : d;
        always_ff @(posedge clk) b <= rst_rx ? 0 : d;
        always @* if (a) c = d;
      endmodule`,
    });
    expect(design.resets).toMatchObject([{ port: "rst" }, { port: "rst_rx", basis: "recognised" }]);
    expect(design.notes).toEqual(["Lint found an inferred latch at m.sv:4."]);
  });

  it("points out the latches that Verilator's lint passes over, and only those", async () => {
    const blocks = [
      "case (s) 0: q0 = d; 1: q0 = !d; endcase",
      "case (s) 0: q1 = d; default: ; endcase",
      "case (s) 0: if (d) q2 = 1; default: q2 = 0; endcase",
      "case (s) 0, 1: q3 = d; 2, 3: q3 = !d; endcase",
      "begin q4 = 0; case (s) 0: q4 = d; endcase end",
      "unique case (s) 0: q5 = d; 1: q5 = !d; endcase",
      "casez (s) 2'b0?: q6 = d; 2'b1?: q6 = !d; endcase",
      "q7 = s[0] ? d : q7;",
      "case (s) 0: begin scratch = d; q8 = !scratch; end default: q8 = 0; endcase",
      "begin q9 = d; q9 = s[0] ? !d : q9; end",
    ].map((block) => `always @* ${block}`);
    const outputs = blocks.map((_, index) => `q${index}`).join(", ");
    const header = `module m(input [1:0] s, input d, output logic ${outputs}); logic scratch;`;
    const design = await load({ "m.sv": [header, ...blocks, "endmodule"].join("\n") });
    const latches = design.lint.filter(({ code }) => code === "LATCH");
    expect(latches.map(({ line }) => line).sort()).toEqual([2, 3, 4, 9]);
  });

  it("describes the interface with nothing of the body, and finds the lines behind an output", async () => {
    const run = testRun(tempFolder({ "m.sv": COUNTER }));
    const design = await loadDesign(run, { path: "m.sv", params: { W: "9" } });

    expect(describeDesign(design)).toContain("| `q` | output | 9 |");
    expect(describeDesign(design)).not.toContain("always_ff");
    expect((await suspectLines(run, design, "q")).map(({ line }) => line)).toEqual([3, 4]);
  });
});

describe("dut.yaml", () => {
  it("keeps the sections that the user edited, and works the others out again", async () => {
    const root = tempFolder({ "m.sv": COUNTER });
    const file = path.join(root, "verification/m/dut.yaml");
    await loadDesign(testRun(root), { path: "m.sv" });
    const edited = readFileSync(file, "utf8")
      .replace("tie_offs: {}", "tie_offs: { mode: 1 } # always counts")
      .replace("parameters: {}", "parameters: { W: 6 }");
    writeFileSync(file, edited);
    writeFileSync(path.join(root, "m.sv"), COUNTER.replaceAll("clk", "clock"));

    for (const _again of [1, 2]) {
      expect(await loadDesign(testRun(root), { path: "m.sv" })).toMatchObject({
        tieOffs: { mode: 1 },
        parameters: [{ name: "W", value: 6 }],
        clocks: [{ port: "clock" }],
      });
    }
    expect(readFileSync(file, "utf8")).toContain("# always counts");
  });

  it.each([
    ["top: m\nresets:\n  - { port: nope, active: high }", /dut.yaml:3: the design has no port nope/],
    ["top: m\ntie_offs:\n  mode: 2", /dut.yaml:3: 2 does not fit/],
    ["top: m\nresets:\n  - port: rst\n    active: up", /dut.yaml:4: resets.0.active/],
    ["top: m\nclock: []", /dut.yaml:2: clock/],
    ["top: m\nclocks: [", /dut.yaml:2: /],
    ["version: 2", /newer Faultline/],
  ])("refuses %j at its line, and leaves the file alone", async (text, message) => {
    const root = tempFolder({ "m.sv": COUNTER, "verification/m/dut.yaml": text });
    await expect(loadDesign(testRun(root), { path: "m.sv" })).rejects.toThrow(message);
    expect(readFileSync(path.join(root, "verification/m/dut.yaml"), "utf8")).toBe(text);
  });
});
