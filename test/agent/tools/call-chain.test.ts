import path from "node:path";
import { describe, expect, it } from "vitest";
import { toolBench } from "./tool-bench";

const PARSER = {
  "parse.c": [
    "#define TRY(x) check(x)",
    "static int check(int x) { return abs(x); }",
    "static int value(void) { TRY(1); return list(); }",
    "int list(void) { return value() + value(); }",
  ].join("\n"),
  "main.c": "static int value(void) { return 0; }\nint main(void) { list(); return value(); }",
};

describe("call_chain", () => {
  it("draws callees with cycles, macros and what is external", async () => {
    const { summary } = await toolBench(PARSER).call("call_chain", { methodName: "list()", direction: "callees" });
    expect(summary.split("\n")).toEqual([
      "Callees of list (parse.c:4):",
      "  value (static, parse.c:3) call at parse.c:4",
      "    TRY (macro, parse.c:1) call at parse.c:3",
      "      check (static, parse.c:2) call at parse.c:1",
      "        (external or indirect: abs)",
      "    list (parse.c:4) call at parse.c:3 [cycle]",
    ]);
  });

  it("follows callers to the depth asked for, from the static function of one file", async () => {
    const args = { methodName: "value", className: "parse.c", direction: "callers", depth: 1 };
    const { data } = await toolBench(PARSER).call("call_chain", args);
    const caller = { name: "list", path: "parse.c", line: 4, sites: [{ line: 4 }], byName: false, children: [] };
    expect(data).toMatchObject({ callers: [{ name: "value", path: "parse.c", children: [caller] }] });
  });

  describe("with a macro that has a definition for each setting of a switch", () => {
    const files = {
      "log.h": "#ifndef TRACE\n#define LOG(x) count(x)\n#else\n#define LOG(x) dump(x)\n#endif",
      "a.c": '#include "log.h"\nint count() {}\nint dump() {}\nint run() { LOG(1); }',
    };

    it("names the one that no build turns on without following it, and loses no caller by that", async () => {
      const bench = toolBench(files);
      const { summary } = await bench.call("call_chain", { methodName: "run", direction: "callees" });
      expect(summary.split("\n").slice(1)).toEqual([
        "  LOG (macro, log.h:2) call at a.c:4",
        "    count (a.c:2) call at log.h:2",
        "  (in other builds, not followed: LOG at log.h:4 with TRACE)",
      ]);
      expect((await bench.call("call_chain", { methodName: "dump" })).summary).toContain("run (a.c:4)");
    });

    it.each([
      ["config.h", "#define TRACE"],
      ["Makefile", "CFLAGS += -DTRACE=1"],
      ["CMakeLists.txt", "add_compile_definitions(TRACE)"],
    ])("follows both where %s has the switch", async (file, text) => {
      const { summary } = await toolBench({ ...files, [file]: text }).call("call_chain", { methodName: "run" });
      expect(summary).toMatch(/count \(a.c:2\).*dump \(a.c:3\)/s);
    });
  });

  it("finds the callers of a function that is defined elsewhere", async () => {
    const { summary } = await toolBench(PARSER).call("call_chain", { methodName: "abs", depth: 1 });
    expect(summary).toBe(
      "Callers of abs (not defined in the workspace):\n  check (static, parse.c:2) call at parse.c:2",
    );
  });

  it("finds who constructs a class, and who may reach an override through its base", async () => {
    const { call } = toolBench({
      "a.py":
        "class A:\n def f(s): 0\nclass B(A):\n def __init__(s): 0\n def f(s): super().f()\ndef use(a: A): a.f(); B()",
    });
    const callers = async (methodName: string) =>
      (await call("call_chain", { methodName, direction: "callers" })).summary.split("\n");
    expect(await callers("B")).toEqual(["Callers of B.__init__ (a.py:4):", "  use (a.py:6) call at a.py:6"]);
    expect(await callers("B.f")).toEqual(["Callers of B.f (a.py:5):", "  use (a.py:6) call at a.py:6 [by name only]"]);
  });

  it("draws the instance hierarchy in both directions", async () => {
    const { call } = toolBench({
      "soc.v": "module soc; core c0 (); endmodule",
      "core.sv": "module core; alu a0 (), a1 (); vendor_ram ram (); initial log(); endmodule\nmodule alu; endmodule",
    });
    expect((await call("call_chain", { methodName: "core" })).summary.split("\n")).toEqual([
      "Modules that instantiate core (core.sv:1):",
      "  soc (soc.v:1) as c0 at soc.v:1",
      "",
      "Instances in core (core.sv:1):",
      "  alu (core.sv:2) as a0, a1 at core.sv:1",
      "  (external or indirect: vendor_ram)",
    ]);
  });

  it.each([
    [{ methodName: "lsit_" }, "semantic_search"],
    [{ methodName: "Valu" }, "Did you mean: value?"],
    [{ methodName: "Reader::list" }, "list in parse.c"],
    [{ methodName: "abs", direction: "callees" }, '"callers" works'],
  ])("says what to do about %j", async (args, advice) => {
    const result = await toolBench(PARSER).call("call_chain", args);
    expect(result).toMatchObject({ success: false, summary: expect.stringContaining(advice) });
  });

  it("counts callers in tests when they would crowd out the others", async () => {
    const tests = Array.from({ length: 200 }, (_, index) => `void test${index}() { parse(); }`).join("\n");
    const { call } = toolBench({ "a_test.c": tests, "b.c": "void parse() {}\nvoid load() { parse(); }" });
    const { summary } = await call("call_chain", { methodName: "parse", direction: "callers" });
    expect(summary.split("\n").slice(1)).toEqual([
      "  load (b.c:2) call at b.c:2",
      "  test0 (a_test.c:1) call at a_test.c:1",
      "  test1 (a_test.c:2) call at a_test.c:2",
      "  (198 more in tests and examples, not shown)",
    ]);
  });

  it("leaves deep levels out of a long summary, and keeps them in the details", async () => {
    const names = Array.from({ length: 120 }, (_, index) => `step${index}`);
    const source = names.map((name) => `void ${name}() { ${name}_inner(); }\nvoid ${name}_inner() {}`);
    const { call } = toolBench({ "a.c": `${source.join("\n")}\nvoid all() { ${names.join("();")}(); }` });
    const { summary, details } = await call("call_chain", { methodName: "all", direction: "callees" });
    expect(summary).toMatch(/step99 .*\[1 below, not shown\]/);
    expect(details?.startsWith(summary)).toBe(true);
    expect(summary).not.toContain("_inner");
    expect(details).toContain("step119_inner");
  });
});

describe("call_chain in an editor", () => {
  const SHAPES = {
    "a.py": "class A:\n  def area(self): pass\nclass B:\n  def area(self): pass\ndef total(s): s.area()",
  };
  const ARGS = { methodName: "total", direction: "callees", depth: 1 };

  it("lets a language server settle a match by name, and drops what it names outside the index", async () => {
    const { call } = toolBench(
      { ...SHAPES, "secret.py": "def hidden(): pass", ".faultlineignore": "secret.py" },
      (root) => ({
        callHierarchy: async () => [
          { name: "area", file: path.join(root, "a.py"), line: 4 },
          { name: "hidden", file: path.join(root, "secret.py"), line: 1 },
        ],
      }),
    );
    expect((await call("call_chain", ARGS)).summary).toBe(
      "Callees of total (a.py:5):\n  B.area (a.py:4) call at a.py:5",
    );
  });

  it.each([
    ["is absent", async () => undefined],
    ["is still indexing", async () => []],
    ["fails", () => Promise.reject(new Error("crashed"))],
  ])("marks the guesses when the server %s", async (_, callHierarchy) => {
    const { summary } = await toolBench(SHAPES, () => ({ callHierarchy })).call("call_chain", ARGS);
    expect(summary.split("\n").slice(1)).toEqual([
      "  A.area (a.py:2) call at a.py:5 [by name only]",
      "  B.area (a.py:4) call at a.py:5 [by name only]",
    ]);
  });
});
