import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { c } from "../../../../src/fuzz/languages/c";
import { tempFolder } from "../../../support/temp-workspace";
import { testRun } from "../../../support/test-run";
import { fuzzIn, PRELUDE } from "../../fuzzing";

async function buildIn(root: string, file: string) {
  const subject = await c.open(testRun(root), path.join(root, file), "parse");
  return subject.build(await subject.prototype());
}
const parse = (value: string, before = "") =>
  `${before}\nint parse(const char *text) {\n  return text[0] + ${value};\n}\n`;

test("links what undefined symbols call for, and prefers the library's own files to its tests'", async () => {
  const root = tempFolder({
    "src/a.c": parse("helper() + limit", "#include <lib/api.h>"),
    "include/lib/api.h": '#include "types.h"\nint helper(void);\nextern number limit;\n',
    "other/types.h": "typedef int number;\n",
    "core/helper.c": "#include <math.h>\nint deeper(void);\nint helper(void) { return (int)sqrt(deeper()); }\n",
    "core/deeper.c": "int deeper(void) { return 4; }\nint main(void) { return 0; }\n",
    "core/limit.c": "int limit = 3;\n",
    "core/unrelated.c": "this does not compile\n",
    "tests/fake.c": "int helper(void) { return 0; }\n",
  });
  const built = await buildIn(root, "src/a.c");
  expect(built.ok && built.sources.sort()).toEqual(["core/deeper.c", "core/helper.c", "core/limit.c", "src/a.c"]);
});

test.each([
  [
    "compile_commands.json, even in an ignored folder",
    {
      ".gitignore": "build\n",
      "build/compile_commands.json": JSON.stringify([
        { directory: "..", file: "a.c", command: "gcc -DLIMIT=3 -mthumb -c a.c" },
      ]),
      "a.c": parse("LIMIT"),
    },
  ],
  ["CMakeLists.txt, without running it", { "CMakeLists.txt": "add_definitions(-DLIMIT=3)\n", "a.c": parse("LIMIT") }],
  ["config.yaml", { ".faultline/config.yaml": "defines: [LIMIT=3]", "a.c": parse("LIMIT") }],
  [
    "a generated header that git ignores",
    {
      ".gitignore": "out\n",
      "out/config.h": "#define LIMIT 3\n",
      "a.c": parse("LIMIT", '#ifdef HAVE_CONFIG_H\n#include "config.h"\n#endif'),
    },
  ],
  [
    "the project's configure script",
    {
      ".gitignore": "config*\n",
      configure: "cp config.h.in config.h\n",
      "config.h.in": "#define LIMIT 3\n",
      "a.c": parse("LIMIT", '#include "config.h"'),
    },
  ],
  [
    "a header's template, where no configure step can run",
    {
      "config.h.in": "#undef HAVE_SYS_TYPES_H\n#cmakedefine01 HAVE_NO_SUCH_H\n#define LIMIT @LIMIT@\n",
      "a.c": parse("LIMIT + HAVE_SYS_TYPES_H + HAVE_NO_SUCH_H", '#include "config.h"'),
    },
  ],
  [
    "the checks in configure.ac, and not another system's or an example's headers",
    {
      "configure.ac":
        "AC_CONFIG_HEADERS([config.h])\nAX_NEED_STDINT_H([lib/ints.h])\nAC_CHECK_FUNCS([strndup no_such])\n",
      "msvc/config.h": "#include <io.h>\n",
      "examples/board/ints.h": "#error\n",
      "a.c": parse(
        "(int8_t)HAVE_STRNDUP",
        '#include <lib/ints.h>\n#include "config.h"\n#ifdef HAVE_NO_SUCH\n#error\n#endif',
      ),
    },
  ],
  [
    "a configure script that fails late",
    { configure: "echo '#define LIMIT 3' > config.h; exit 1\n", "a.c": parse("LIMIT", '#include "config.h"') },
  ],
  ["nowhere, for a GNU function", { "a.c": parse('!!memmem(text, 1, "x", 1)', PRELUDE) }],
])("takes flags from %s", async (_name, files) => {
  const root = tempFolder(files);
  expect(await buildIn(root, "a.c")).toEqual({ ok: true, sources: ["a.c"], notes: [] });
  expect(existsSync(path.join(root, "config.h"))).toBe(false);
});

test("a variable that nothing defines is no obstacle if the harness cannot reach it", async () => {
  const root = tempFolder({ "a.c": parse("1", "extern int limit;\nint other(void) { return limit; }") });
  expect(await buildIn(root, "a.c")).toMatchObject({ ok: true });
});

test("a header that does not compile alone is read through a file that includes it", async () => {
  const root = tempFolder({ "part.h": parse("sizeof(letter)"), "all.h": 'typedef char letter;\n#include "part.h"\n' });
  expect(await buildIn(root, "part.h")).toMatchObject({ ok: true });
});

const GRAMMARS = {
  "a.c": parse("sum_parse() + NUMBER", '#include "sum.tab.h"'),
  "Makefile.am": "AM_LFLAGS = -Psum_ -olex.yy.c\nAM_YFLAGS = -d -p sum_\n",
  "words.l": '%option noyywrap\n%{\n#include "sum.tab.h"\n%}\n%%\n[0-9]+ return NUMBER;\n',
  "sum.y": "%{\nint yylex(void);\nstatic void yyerror(const char *text) {}\n%}\n%token NUMBER\n%%\nsum: NUMBER;\n",
};

test("runs flex and bison as the project's build does, outside its folder", async () => {
  const root = tempFolder(GRAMMARS);
  const built = await buildIn(root, "a.c");
  expect(built).toMatchObject({ ok: true, notes: [] });
  expect(built.ok && built.sources.map((file) => path.basename(file)).sort()).toEqual(["a.c", "sum.c", "words.c"]);
  expect(readdirSync(root).sort()).toEqual([".faultline", ...Object.keys(GRAMMARS)].sort());
});

test("names the grammar that could not be run", async () => {
  expect(await buildIn(tempFolder({ ...GRAMMARS, "sum.y": "no grammar" }), "a.c")).toMatchObject({
    reason: expect.stringContaining("sum.tab.h is generated from sum.y, and bison failed"),
  });
});

test("a library may include its own headers in angle brackets, from the workspace's root", async () => {
  const root = tempFolder({
    "lib/a.c": parse("1", "#include <lib/a.h>"),
    "lib/a.h": "#include <lib/types.h>\nnumber parse(const char *text);\n",
    "lib/types.h": "typedef int number;\n",
  });
  expect(await buildIn(root, "lib/a.c")).toMatchObject({ ok: true });
});

test("builds a single-header library", async () => {
  const root = tempFolder({ "one.h": `int parse(const char *text);\n#ifdef ONE_IMPLEMENTATION${parse("1")}#endif\n` });
  expect(await buildIn(root, "one.h")).toMatchObject({ ok: true, sources: ["one.h"] });
});

test("compiles again only what a change touches", async () => {
  const root = tempFolder({
    "a.c": parse("helper()", '#include "a.h"'),
    "a.h": "int parse(const char *);\nint helper(void);\n",
    "b.c": '#include "b.h"\nint helper(void) { return N; }\n',
    "b.h": "#define N 1\n",
  });
  const objectsAfterBuild = async () => {
    await buildIn(root, "a.c");
    return readdirSync(path.join(root, ".faultline/build/objects")).length;
  };
  const cold = await objectsAfterBuild();
  expect(await objectsAfterBuild()).toBe(cold);
  writeFileSync(path.join(root, "b.h"), "#define N 2\n");
  expect(await objectsAfterBuild()).toBe(cold + 1);
});

test("a header that does not stand alone is repaired by rule", async () => {
  const root = tempFolder({
    "a.h": "int parse(const letter *text);\n",
    "a.c": parse("1", 'typedef char letter;\n#include "a.h"'),
  });
  const report = await fuzzIn(root, { file: "a.c" });
  expect(report).toMatchObject({
    outcome: "clean",
    path: ["function_analyzer", "prototyper", "build", "enhancer", "build", "execution"],
  });
});

test("an inline method in a header that the harness lacks gets no stub", async () => {
  const root = tempFolder({
    "a.h": "struct Tree {\n  ~Tree();\n};\nTree parse(const char *text);\n",
    "impl.h": "inline Tree::~Tree() = default;\n",
    "a.cpp": '#include "a.h"\n#include "impl.h"\nTree parse(const char *text) {\n  return {};\n}\n',
  });
  const subject = await c.open(testRun(root), path.join(root, "a.cpp"), "parse");
  const harness = await subject.prototype();
  expect(await subject.build(harness)).toMatchObject({ reason: expect.stringContaining("Tree::~Tree") });
  expect((await subject.repair(harness, "build", undefined))?.source).toContain('#include "a.cpp"');
});

const afterHardware = `hardware();\n${"  text++;\n".repeat(9)}`;
test.each([
  ["a syntax error", parse("+"), /a\.c:3:\d+: error: expected expression/],
  [
    "a missing generated header",
    parse("1", '#include "config.h"'),
    /'config\.h' file not found\. Run the project's configure step/,
  ],
  [
    "a variable that nothing defines",
    parse("limit", "extern int limit;"),
    /Nothing defines limit\..*sources or libraries/,
  ],
  ["a function that an #if hides", `#ifdef EXTRA${parse("1")}#endif\n`, /An #if leaves parse out.*defines/],
  [
    "a function whose data is in its ...",
    "int parse(unsigned flags, const char *format, ...) {\n  return flags && format[0];\n}\n",
    /No argument of parse can carry/,
  ],
  [
    "a stub in the way of every input",
    `void hardware(void);\nint parse(const char *text) {\n${afterHardware}  return 0;\n}\n`,
    /Inputs stop at hardware/,
  ],
])("%s is inconclusive, with the reason and a harness", async (_name, source, explanation) => {
  const root = tempFolder({ "a.c": source });
  const report = await fuzzIn(root, { file: "a.c", function: "parse" });
  expect(report).toMatchObject({
    outcome: "inconclusive",
    findings: [],
    explanation: expect.stringMatching(explanation),
  });
  expect(readFileSync(path.join(root, report.harness ?? ""), "utf8")).toContain("LLVMFuzzerTestOneInput");
});
