import { describe, expect, it } from "vitest";
import type { Design } from "../../../src/verify/design/design";
import { waive } from "../../../src/verify/waivers/waive";
import { loadWaivers, waiverOfLine } from "../../../src/verify/waivers/waivers";
import { Workspace } from "../../../src/workspace/workspace";
import { tempFolder } from "../../support/temp-workspace";
import { filesIn } from "../flow-fixtures";

const FILE = "my rtl/a.sv";

function folder(waivers = "") {
  const root = tempFolder({ [FILE]: "one\n  two\nthree\n\n", "out/dut.yaml": "", "out/waivers.yaml": waivers });
  const workspace = new Workspace({ roots: [root] });
  const design = { outDir: "out", files: [FILE], includes: [], dataFiles: {} } as unknown as Design;
  const load = () => loadWaivers(workspace, design);
  return {
    ...filesIn(root),
    load,
    add: (target: string, reason = "Dead: code", out = "out") =>
      waive(workspace, { folder: out, targets: [target], reason }),
    async waivedLines() {
      const waivers = await load();
      return [1, 2, 3, 4, 5].filter((line) => waiverOfLine(waivers, { file: FILE, line }));
    },
  };
}

describe("waivers", () => {
  it("follow a line that moves, and lapse when it changes", async () => {
    const { add, waivedLines, edit, read } = folder("\uFEFF# Mine\r\nwaivers:\r\n");
    await add(`./${FILE}:2-3`);
    expect(read("out/waivers.yaml")).toContain("# Mine");
    expect(await waivedLines()).toEqual([2, 3]);
    edit(FILE, "one\n  two", "zero\none\n\ttwo");
    expect(await waivedLines()).toEqual([3, 4]);
    edit(FILE, "three", "four");
    expect(await waivedLines()).toEqual([]);
  });

  it("are refused without a reason or a real target, and nothing is written", async () => {
    const { add, read } = folder();
    await expect(add(`${FILE}:1`, " ")).rejects.toThrow("needs a reason");
    await expect(add("abc123")).rejects.toThrow("is not a survivor");
    await expect(add(`${FILE}:4`)).rejects.toThrow("no code at");
    await expect(add("b.sv:1")).rejects.toThrow("does not exist");
    await expect(add(`${FILE}:1`, "x", "my rtl")).rejects.toThrow("holds no verification");
    expect(read("out/waivers.yaml")).toBe("");
  });

  it.each([
    ["waivers:\n  - survivor: a\n", /waivers.yaml:2: "reason" has no value/],
    ["waivers:\n  - { reason: a }\n", /waivers.yaml:2: .*one of survivor, line and finding/],
    ["waivers:\n  - { line: a.sv, reason: a }\n", /waivers.yaml:2: .*FILE:LINE/],
    ["version: 2\n", /waivers.yaml:1: .*version 1/],
  ])("name the line of a mistake in %j", async (text, message) => {
    await expect(folder(text).load()).rejects.toThrow(message);
  });
});
