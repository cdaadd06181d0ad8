import { describe, expect, it } from "vitest";
import { findSpecification, quotes } from "../../src/verify/specification";
import { Workspace } from "../../src/workspace/workspace";
import { tempFolder } from "../support/temp-workspace";

const RTL = "// Words leave in the\n// order they came.\nmodule fifo; endmodule\n";

function find(names: string[], named?: string) {
  const files = Object.fromEntries(names.map((name) => [name, name.includes("empty") ? "" : "Text."]));
  const workspace = new Workspace({ roots: [tempFolder({ "rtl/fifo.sv": RTL, ...files })] });
  return findSpecification(workspace, { top: "fifo", file: "rtl/fifo.sv" }, named);
}

describe("findSpecification", () => {
  it.each([
    [["rtl/README.md", "rtl/fifo_spec.md", "rtl/a.md"], "rtl/fifo_spec.md"],
    [["rtl/readme.md", "rtl/a.md"], "rtl/readme.md"],
    [["rtl/notes.md", "rtl/CHANGELOG.md"], "rtl/notes.md"],
    [["rtl/README.md", "rtl/a.v", "rtl/b.v", "rtl/c.sv"], undefined],
    [["rtl/uart.md", "rtl/uart.v", "rtl/empty.md", "README.md"], undefined],
  ])("among %j chooses %s", async (names, expected) => {
    expect((await find(names)).file).toBe(expected);
  });

  it("prefers the file that the user names, and refuses one that it cannot use", async () => {
    expect((await find(["rtl/README.md", "doc/x.txt"], "doc/x.txt")).file).toBe("doc/x.txt");
    await expect(find([], "gone.md")).rejects.toThrow("gone.md does not exist");
    await expect(find(["empty.md"], "empty.md")).rejects.toThrow("is empty");
    await expect(find(["x.pdf"], "x.pdf")).rejects.toThrow("Export it");
  });
});

describe("quotes", () => {
  it.each([
    ["words leave in the `order` they came.", true],
    ["Words leave in any order", false],
    ["the order", false],
    ["module fifo; endmodule", false],
  ])("finds %j in the comments: %s", async (quote, expected) => {
    expect(quotes(await find([]), quote)).toBe(expected);
  });
});
