import { symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { describeTool } from "../../../src/agent/tool";
import { codeTools } from "../../../src/agent/tools";
import { tempFolder } from "../../support/temp-workspace";
import { toolBench } from "./tool-bench";

const TEXT = "first\n// café au lait\nlast\n";
const SAVED_AS = {
  "UTF-8": Buffer.from(TEXT),
  "UTF-8 with a mark": Buffer.from(`\uFEFF${TEXT}`),
  CRLF: Buffer.from(TEXT.replaceAll("\n", "\r\n")),
  CR: Buffer.from(TEXT.replaceAll("\n", "\r")),
  "UTF-16": Buffer.from(`\uFEFF${TEXT}`, "utf16le"),
  "UTF-16 with no mark": Buffer.from(TEXT, "utf16le"),
  "big-endian UTF-16": Buffer.from(`\uFEFF${TEXT}`, "utf16le").swap16(),
  "Latin-1": Buffer.from(TEXT, "latin1"),
};

describe("read_file", () => {
  it.each([
    [{}, "a.c, lines 1-3 of 3\n1\tfirst\n2\t// café au lait\n3\tlast"],
    [{ startLine: 3, endLine: 99 }, "a.c, lines 3-3 of 3\n3\tlast"],
    [{ endLine: 1 }, "a.c, lines 1-1 of 3\n1\tfirst"],
  ])("numbers the lines of %j", async (range, summary) => {
    const { call } = toolBench({ "a.c": SAVED_AS["UTF-16"] });
    expect(await call("read_file", { path: "a.c", ...range })).toMatchObject({ success: true, summary });
  });

  it.each([
    [{ path: "src/parser.c", startLine: 4 }, "has lines 1-3"],
    [{ path: "src/parser.c", startLine: 3, endLine: 2 }, "has lines 1-3"],
    [{ path: "parsr.c" }, "Did you mean: src/parser.c?"],
    [{ path: "src" }, 'find_file {"pattern":"src/*"}'],
    [{ path: "src/parser.c", symbol: "main" }, "does not define main"],
    [{ path: "a.bin" }, "binary"],
  ])("says what to do about %j", async (args, advice) => {
    const { call } = toolBench({ "src/parser.c": TEXT, "a.bin": Buffer.from([0, 0, 1, 2]) });
    expect(await call("read_file", args)).toMatchObject({ success: false, summary: expect.stringContaining(advice) });
  });

  it("reads a definition with its comment, and points to its namesakes", async () => {
    const { call } = toolBench({ "a.cpp": "int x;\n// Why.\nint A::f() {\n}\nint B::f() {}" });
    expect((await call("read_file", { path: "a.cpp", symbol: "f" })).summary).toBe(
      "a.cpp, lines 2-4 of 5\n2\t// Why.\n3\tint A::f() {\n4\t}\n[B::f is also defined at lines 5-5.]",
    );
  });

  it("says where a long file goes on", async () => {
    const { call } = toolBench({ "a.txt": "x\n".repeat(2500) });
    expect((await call("read_file", { path: "a.txt" })).summary).toMatch(/2000\tx\n.*startLine 2001/);
  });
});

describe("grep_file", () => {
  it.each([
    ["^// caf. au lait$", 2, "// café au lait"],
    ["café", 2, "// café au lait"],
    ["^first", 1, "first"],
  ])("finds %s however the file was saved", async (pattern, line, text) => {
    const { call } = toolBench(SAVED_AS);
    const names = Object.keys(SAVED_AS).sort();
    const { data } = await call("grep_file", { pattern });
    expect(data).toEqual({ matches: names.map((name) => ({ path: name, line, text })), truncated: false });
  });

  it.each([
    [undefined, ["-", "a.h", "src/b.c", "src2/c.c", ".github/d.yml"]],
    ["src", ["src/b.c"]],
    ["./src/b.c", ["src/b.c"]],
    ["*.c", ["src/b.c", "src2/c.c"]],
    ["build", ["build/made.c"]],
  ])("searches the path %s", async (where, expected) => {
    const names = ["-", "a.h", "src/b.c", "src2/c.c", "build/made.c", ".github/d.yml"];
    const files = Object.fromEntries(names.map((name) => [name, "--flag"]));
    const { call } = toolBench({ ...files, ".gitignore": "build/", "a.bin": Buffer.from("\0\0--flag") });
    const { data } = await call("grep_file", { pattern: "--flag", path: where });
    expect(data).toMatchObject({ matches: expected.map((name) => ({ path: name })) });
  });

  it("searches unsaved text in place of the file", async () => {
    const { call } = toolBench({ "a.c": "old word" }, (root) => ({
      unsavedBuffers: () => new Map([[path.join(root, "a.c"), "\nnew word"]]),
    }));
    expect((await call("grep_file", { pattern: "word" })).summary).toBe("1 line in 1 file:\na.c:2: new word");
  });

  it("says how to mend a bad pattern", async () => {
    const result = await toolBench({ "a.c": "f(" }).call("grep_file", { pattern: "f(" });
    expect(result).toMatchObject({ success: false, summary: expect.stringMatching(/unclosed group.*backslash/) });
  });

  it("bounds the matches and shows the matching part of a long line", async () => {
    const { call } = toolBench({
      "a.js": `${"é".repeat(5000)}needle${"y".repeat(5000)}`,
      "b.txt": "hay\n".repeat(1500),
    });
    expect((await call("grep_file", { pattern: "needle" })).summary).toMatch(/a\.js:1: …é{60}needley{174}…$/);
    expect((await call("grep_file", { pattern: "hay" })).data).toMatchObject({
      matches: { length: 1000 },
      truncated: true,
    });
  });
});

describe("find_file", () => {
  it.each([
    ["PARSER", ["src/parser.c", "lib/xml_parser.h", "parser/main.c"]],
    ["*.h", ["lib/xml_parser.h"]],
    ["src/**/*.{c,ts}", ["src/deep/[id].ts", "src/parser.c"]],
    ["./src/*", ["src/parser.c"]],
    ["deep/*.ts", ["src/deep/[id].ts"]],
    ["[id].ts", ["src/deep/[id].ts"]],
    ["config.h", ["build/config.h"]],
    ["nothing", []],
  ])("lists %s", async (pattern, files) => {
    const names = ["src/parser.c", "src/deep/[id].ts", "lib/xml_parser.h", "parser/main.c", "build/config.h"];
    const { call } = toolBench({ ...Object.fromEntries(names.map((name) => [name, ""])), ".gitignore": "build" });
    expect(await call("find_file", { pattern })).toMatchObject({ success: true, data: { files } });
  });
});

describe("every tool", () => {
  const SECRET = "<k>int hunter2(void) { shared(); }</k>\nint hunter2(void) { shared(); }";

  function guardedBench() {
    const outside = tempFolder({ "far.c": SECRET });
    const bench = toolBench({
      "a.c": "int shared(void) {}",
      ".env": SECRET,
      "ignored/deploy.pem": SECRET,
      "private/plan.c": SECRET,
      ".faultlineignore": "private/",
      ".gitignore": "ignored/",
    });
    symlinkSync(outside, path.join(bench.root, "folder-link"));
    symlinkSync(path.join(outside, "far.c"), path.join(bench.root, "far-link.c"));
    symlinkSync(path.join(outside, "far.c"), path.join(bench.root, "ignored/far-link.c"));
    symlinkSync(".env", path.join(bench.root, "env-link.c"));
    return { ...bench, outside };
  }

  it("refuses a path that is outside or withheld", async () => {
    const { call, outside } = guardedBench();
    const beside = `../${path.basename(outside)}/far.c`;
    const links = ["folder-link/far.c", "far-link.c", "env-link.c"];
    for (const file of [".env", "ignored/deploy.pem", "private/plan.c", `${outside}/far.c`, beside, ...links]) {
      for (const tool of ["read_file", "grep_file", "extract_xml"]) {
        const result = await call(tool, { path: file, pattern: ".", tagName: "k" });
        expect(result).toEqual({ success: false, summary: expect.stringMatching(/outside|withheld/) });
      }
    }
  });

  it.each([
    ["grep_file", { pattern: "." }],
    ["grep_file", { pattern: ".", path: "ignored" }],
    ["grep_file", { pattern: ".", path: "private" }],
    ["grep_file", { pattern: ".", path: "**/*" }],
    ["find_file", { pattern: "**/*" }],
    ["find_file", { pattern: "*.pem" }],
    ["semantic_search", { query: "shared hunter2" }],
    ["call_chain", { methodName: "shared" }],
    ["call_chain", { methodName: "hunter" }],
  ])("keeps them out of %s %j", async (tool, args) => {
    expect(JSON.stringify(await guardedBench().call(tool, args))).not.toMatch(/hunter2|plan\.c|deploy|far|\.env/);
  });

  it("forgets a file once it is withheld", async () => {
    const { root, call } = toolBench({ "plan.c": "int launch(void) {}" });
    expect((await call("semantic_search", { query: "launch" })).summary).toContain("plan.c");
    writeFileSync(path.join(root, ".faultlineignore"), "plan.c");
    expect((await call("semantic_search", { query: "launch" })).summary).not.toContain("plan.c");
  });

  it("is described to a model in under 2.5 KB together", () => {
    expect(JSON.stringify(codeTools.map(describeTool)).length).toBeLessThan(2500);
  });
});
