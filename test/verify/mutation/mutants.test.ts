import { describe, expect, it } from "vitest";
import type { Sources } from "../../../src/verify/design/design";
import { instrument } from "../../../src/verify/mutation/instrument";
import { findMutants } from "../../../src/verify/mutation/mutants";

const SOURCES: Sources = {
  ...{ top: "m", files: ["m.sv"], includes: [], includeDirs: [], dataFiles: {} },
  ...{ defines: { GIVEN: "1" }, overrides: {}, language: "systemverilog" },
};

const textsOf = (body: string) => new Map([["m.sv", `module m #(parameter P = 1 + 2) ();\n${body}\nendmodule\n`]]);
const mutantsOf = (body: string) => findMutants(SOURCES, textsOf(body));

describe("the mutants of a statement", () => {
  it.each<[string, string[]]>([
    ["assign y = a + 4'd2;", ["a + 4'd2 → a - 4'd2", "4'd2 → 4'd3"]],
    ["assign y = a;", ["a → ~(a)"]],
    ["wire [3:0] y = ~a, z = &b;", ["~a → a", "&b → |b"]],
    ["assign y = a & b & c;", ["a & b & c → a & b | c", "a & b → (a | b)"]],
    ["assign y = a | b ^ c;", ["a | b ^ c → a & (b ^ c)", "b ^ c → (b | c)"]],
    ["assign y = a && !b;", ["a && !b → a || !b", "a → 1'b1", "!b → 1'b1", "!b → b"]],
    ["assign y = P && a;", ["a → 1'b1"]],
    ["assign y = s ? a : 'z;", ["s → 1'b0", "s → 1'b1"]],
    ["assign y = {2{a ^ b}};", ["a ^ b → a | b"]],
    ["assign y = v[i - j +: P - 1];", ["i - j → i + j"]],
    ["assign y = P'(a << b);", ["a << b → a >> b"]],
    ["sub #(.N(P + 1)) u (.a(a < b), .b(1'b0), .y(y));", ["a < b → a <= b"]],
    ["always @(posedge c) if (r) q <= #1 '0;", ["r → 1'b0", "r → 1'b1", "'0 → '1", "q <= #1 '0; → (removed)"]],
    ["always_comb case (s) P + 1: y = 8'hFF; default: y = 0; endcase", ["8'hFF → 8'hFe"]],
    ["always_comb for (int i = 0; i < 4; i++) y[i] = a[i];", ["a[i] → ~(a[i])"]],
    ["function f(input a); logic t = 1; return a * a; endfunction", ["a * a → a + a"]],
    ["`ifndef GIVEN\nassign y = a + b;\n`else\nassign y = a - b;\n`endif", ["a - b → a + b"]],
    ["`define TOP 7\nassign y = a[`TOP] == `TOP'd0;", ["a[`TOP] == `TOP'd0 → a[`TOP] != `TOP'd0"]],
    ["`define SUM 1 + 2\nassign y = a * `SUM;", ["a * `SUM → ~(a * `SUM)"]],
    ["`define DLY #1\n`define NIL\nassign y = `DLY a + `NIL b;", ["a + b → a - b"]],
    [
      "xor #(1, 2) g1(y, a, b), (z, c, 1'b1); not (n, m, d & e);",
      ["a → ~(a)", "b → ~(b)", "c → ~(c)", "d & e → d | e"],
    ],
  ])("%s", (body, changes) => {
    expect(mutantsOf(body).map(({ change }) => change)).toEqual(changes);
  });

  it.each([
    "localparam Q = P * 2; logic [Q-1:0] v; assign y = Q + $bits(v);",
    "for (genvar i = 0; i < P; i++) if (i > 1) assign y[i] = i + 1;",
    "always @* y = 4'b0;",
    "clocking c @(posedge a or f(b, d)); endclocking",
    "initial begin a = b + 1; end",
    "assert property (@(posedge c) a == b |-> d) else e = e + 1;",
    'always @(posedge c) begin assert (a < b); if (a > b) $error("a + b"); end',
    "// synthesis translate_off\nassign y = a + b;\n// synthesis translate_on",
    "/* assign y = a + b; */ always_comb y = 'x;",
  ])("leaves alone %s", (body) => {
    expect(mutantsOf(body)).toEqual([]);
  });

  it("shows the line of the operator, and its diff", () => {
    expect(mutantsOf("assign y = a // first\n  + b;")).toMatchObject([{ line: 3, diff: "-  + b;\n+  - b;" }]);
  });

  it("keeps its ids through edits elsewhere, and gives twins their own", () => {
    const twins = "always @(posedge c) if (r) q <= 0; else begin q <= 0; q <= 0; end";
    const ids = mutantsOf(twins).map(({ id }) => id);
    const edited = `always @(posedge c) if (s) q <= 0;\n\n${twins.replaceAll(" <= ", "<= /* was 1 */")}`;
    expect(new Set(ids).size).toBe(8);
    expect(mutantsOf(edited).map(({ id }) => id)).toEqual(expect.arrayContaining(ids));
  });

  it("are put in without moving a line", () => {
    const body = "always @(posedge c)\n  if (a && // both\n b) q <= q\n + 1;";
    const text = instrument(textsOf(body), mutantsOf(body), (index) => `on${index}`).get("m.sv") ?? "";
    expect(text.split("\n")).toHaveLength(7);
    expect(text.match(/on\d/g)).toHaveLength(mutantsOf(body).length);
  });
});
