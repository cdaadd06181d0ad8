import { describe, expect, it, onTestFinished, vi } from "vitest";
import { findTop } from "../../../src/verify/design/find-top";
import { Workspace } from "../../../src/workspace/workspace";
import { tempFolder } from "../../support/temp-workspace";

const find = (files: Record<string, string>, source: string, top?: string) =>
  findTop(new Workspace({ roots: [tempFolder(files)] }), source, top);

const leaf = (name: string) => `module ${name}(input a); endmodule\n`;
const PARENT = "module parent(input a); child #(.W(1)) u(.a(a)); endmodule\n";

describe("choosing the top", () => {
  it.each([
    ["the only module", `// module fake(input a);\n${leaf("one")}`, "one"],
    ["the one that nothing instantiates", leaf("child") + PARENT, "parent"],
    ["the design, not its testbench", `${leaf("child")}module tb; child u(); endmodule`, "child"],
    ["the namesake among its wrappers", leaf("design") + leaf("x") + PARENT.replace("child", "design"), "design"],
    ["the file's namesake", leaf("other") + leaf("design"), "design"],
  ])("takes %s", async (_name, text, top) => {
    expect((await find({ "design.sv": text }, "design.sv")).top).toBe(top);
  });

  it("compiles only the top's file from a folder", async () => {
    const start = await find({ "rtl/p.sv": PARENT, "rtl/sub/c.v": leaf("child"), "x.v": leaf("outside") }, "rtl");
    expect(start).toMatchObject({ top: "parent", list: { files: ["rtl/p.sv"] } });
  });

  it.each([
    ["two.v", undefined, "could be the top: a, b. Choose one with --top"],
    ["two.v", "c", "no module c. Its modules: a, b"],
    ["empty.sv", undefined, "has no Verilog module"],
    ["gone.v", undefined, "gone.v does not exist"],
    ["core.vhd", undefined, "is VHDL"],
  ])("refuses %s with top %s", async (source, top, message) => {
    const files = { "two.v": leaf("a") + leaf("b"), "empty.sv": "", "core.vhd": "" };
    await expect(find(files, source, top)).rejects.toThrow(message);
  });
});

describe("a filelist", () => {
  it("gives files, folders, defines and nested lists, however its paths are written", async () => {
    vi.stubEnv("IP_FOLDER", "ip");
    onTestFinished(() => void vi.unstubAllEnvs());
    const { top, list } = await find(
      {
        "sim/all.f": [
          "\ufeff// comment",
          "+incdir+../inc+../absent +define+A=1+B -DC=x -GW=8",
          "-sv -timescale 1ns/1ps +libext+.v /* ignored.v */",
          "-y $(IP_FOLDER) # a library",
          "-F ../rtl/more.f",
          "rtl\\p.sv",
        ].join("\r\n"),
        "rtl/more.f": "my cells/c.v\n",
        "rtl/my cells/c.v": leaf("child"),
        "rtl/p.sv": PARENT,
        "inc/x.svh": "",
        "ip/y.v": "",
      },
      "sim/all.f",
    );

    expect(top).toBe("parent");
    expect(list).toEqual({
      files: ["rtl/my cells/c.v", "rtl/p.sv"],
      includeDirs: ["inc"],
      libraries: ["ip"],
      defines: { A: "1", B: "1", C: "x" },
      parameters: { W: "8" },
    });
  });

  it.each([
    ["\ngone.v", "all.f:2: gone.v does not exist"],
    ["-f all.f", "all.f:1: all.f includes itself"],
    ["$SURELY_NOT_SET/a.v", "all.f:1: the variable SURELY_NOT_SET is not set"],
    ["-y", "all.f:1: -y needs a value"],
  ])("refuses %j at its line", async (text, message) => {
    await expect(find({ "all.f": text }, "all.f")).rejects.toThrow(message);
  });
});
