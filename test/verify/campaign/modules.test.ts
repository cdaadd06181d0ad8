import { expect, test } from "vitest";
import { filesAffected, findModules } from "../../../src/verify/campaign/modules";
import { tempRepository, writeFiles } from "../../support/git";
import { testRun } from "../../support/test-run";

const module = (name: string, body = "") => `module ${name}(input a, output b);\n  ${body}\nendmodule\n`;

const TEXTS = new Map(
  Object.entries({
    "leaf.v": module("leaf"),
    "middle.v": module("middle", "leaf #(.W(1)) u(.a(a), .b(b));"),
    "top.v": module("top", "middle u(a, b); // leaf2 u(a, b);"),
    "leaf2.v": module("leaf2"),
    "own.v": module("leaf") + module("own", "leaf u(a, b);"),
    "types.sv": "package types; endpackage",
    "typed.sv": module("typed", "types::word w;"),
    "bus.sv": "interface bus; endinterface",
    "master.sv": "module master(bus.out port); endmodule",
    "inc/sizes.vh": "`define WIDTH 8",
    "sized.v": module("sized", "wire [`WIDTH:0] w;"),
    "including.v": module("including", '`include "sizes.vh"'),
    "rom.v": module("rom", 'initial $readmemh("data/boot.hex", m);'),
  }),
);

test.each<[string, string[]]>([
  ["leaf.v", ["middle.v", "top.v"]],
  ["top.v", []],
  ["leaf2.v", []],
  ["types.sv", ["typed.sv"]],
  ["bus.sv", ["master.sv"]],
  ["inc/sizes.vh", ["sized.v", "including.v"]],
  ["data/boot.hex", ["rom.v"]],
])("a change to %s bears on %j", (file, users) => {
  expect([...filesAffected(TEXTS, [file])]).toEqual([file, ...users]);
});

test("a folder's modules are those with ports, outside of testbenches, each with an output folder of its own", async () => {
  const root = tempRepository({
    "rtl/two.v": module("first") + module("second", "fifo u(a, b);"),
    "rtl/a/fifo.v": module("fifo"),
    "rtl/b/fifo.v": module("fifo"),
    "rtl/check.v": "module check; endmodule",
    "rtl/fifo_tb.v": module("fifo_tb"),
    "tb/model.v": module("model"),
    "vendor/cell.v": module("cell"),
    "verification/first/wrapper.sv": module("wrapper"),
    "design.f": "rtl/two.v\n",
    "docs/a.md": "",
  });
  const run = testRun(root);
  const found = async (source: string, more = {}) =>
    (await findModules(run, { source, ...more })).map((each) => `${each.name} ${each.source} ${each.out}`);
  expect(await found(".")).toEqual([
    "fifo rtl/a/fifo.v verification/fifo-rtl-a-fifo",
    "fifo rtl/b/fifo.v verification/fifo-rtl-b-fifo",
    "first rtl/two.v verification/first",
    "second rtl/two.v verification/second",
  ]);
  expect(run.parts()).toMatchObject([{ text: expect.stringContaining(": `rtl/fifo_tb.v`, `tb/`, `vendor/`.") }]);
  expect(await found("design.f", { out: "out" })).toEqual(["first design.f out/first", "second design.f out/second"]);
  await expect(found("docs")).rejects.toThrow(/docs has no Verilog module with ports/);

  expect(await found(".", { changed: "HEAD" })).toEqual([]);
  expect(await found("design.f", { changed: "HEAD" })).toEqual([]);
  writeFiles(root, { "design.f": "+define+FAST\nrtl/two.v\n" });
  expect(await found("design.f", { changed: "HEAD" })).toHaveLength(2);
  writeFiles(root, { "rtl/a/fifo.v": module("fifo", "assign b = a;") });
  expect((await found(".", { changed: "HEAD" })).map((each) => each.split(" ")[0])).toEqual([
    "fifo",
    "first",
    "second",
  ]);
});
