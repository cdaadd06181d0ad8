import { describe, expect, it } from "vitest";
import { type CocotbSettings, cocotbSettings } from "../../../src/verify/grade/cocotb-settings";
import { oldCocotbUses } from "../../../src/verify/grade/old-cocotb";

describe("a cocotb Makefile's variables", () => {
  it.each<[Record<string, string>, Partial<CocotbSettings>]>([
    [
      { VERILOG_SOURCES: "/my work/tb/../a.v /my work/b.v c.v" },
      { files: ["/my work/a.v", "/my work/b.v", "/my work/tb/c.v"] },
    ],
    [
      { TOPLEVEL: "fifo ", MODULE: "a, b" },
      { top: "fifo", modules: ["a", "b"] },
    ],
    [
      { COCOTB_TOPLEVEL: "work.fifo", COCOTB_TEST_MODULES: "a" },
      { top: "fifo", modules: ["a"] },
    ],
    [
      { COMPILE_ARGS: "-g2012 -P fifo.A=1 -Pfifo.B=8'hff -GC=3 -pvalue+fifo.D=4" },
      { parameters: { A: "1", B: "8'hff", C: "3", D: "4" } },
    ],
    [
      { EXTRA_ARGS: "--trace -DX=1 +define+Y -I ../inc -f a.f" },
      { options: ["-DX=1", "+define+Y", '"+incdir+/my work/inc"', '-f "/my work/tb/a.f"'] },
    ],
    [
      { TESTCASE: "a,b", PLUSARGS: "-fst +mode=2" },
      { filter: "a$|b$", plusargs: ["+mode=2"] },
    ],
    [{ SIM_ARGS: "+seed=3 +define+X", EXTRA_ARGS: "+fast +incdir+." }, { plusargs: ["+seed=3", "+fast"] }],
    [
      { VERILOG_INCLUDE_DIRS: "/my work /lib/my", COMPILE_ARGS: "-I/my work/tb" },
      { options: ['"+incdir+/my work"', '"+incdir+/lib/my"', '"+incdir+/my work/tb"'] },
    ],
  ])("%o", (variables, expected) => {
    expect(cocotbSettings(variables, "/my work/tb")).toMatchObject(expected);
  });

  it("leaves alone a path that only contains the name of a folder above", () => {
    const { files } = cocotbSettings({ VERILOG_SOURCES: "/soc2/a.v /lib/soc/b.v" }, "/soc/tb");
    expect(files).toEqual(["/soc2/a.v", "/lib/soc/b.v"]);
  });
});

describe("cocotb 1.x", () => {
  it.each([
    ["    yield RisingEdge(dut.clk)", "await"],
    ["    dut.a <= 1", ".value = x"],
    ["cocotb.fork(clock.start())", "start_soon"],
    ["from cocotb.result import TestFailure", "assert"],
    ["from cocotb.binary import BinaryValue", "LogicArray"],
  ])("is recognised in %s", (line, advice) => {
    expect(oldCocotbUses("t.py", `\n${line}`)).toEqual([expect.stringMatching(`^t.py:2: .*${advice}`)]);
  });

  it("is not seen in comments, comparisons or generators", () => {
    expect(oldCocotbUses("t.py", "# cocotb.fork\nassert dut.a.value <= 3\nyield word\n")).toEqual([]);
  });
});
