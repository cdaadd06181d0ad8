import fc from "fast-check";
import { expect, test } from "vitest";
import { maskCode, outline } from "../../../../src/fuzz/languages/c/outline";
import { reachableFrom, reachableUnder, readPreprocessed } from "../../../../src/fuzz/languages/c/preprocessed";

test.each([
  ["a plain function", "int f(int a) { return a; }", ["f"]],
  ["an export macro", "API(char *) f(const char *s)\n{ }", ["f"]],
  ["attributes", "__attribute__((nonnull(1))) int f(int *a) __attribute__((cold)) { }", ["f"]],
  ["an old-style definition", "int g(void);\nint f(a, b)\n int a;\n char *b;\n{ }", ["f"]],
  ["a name in brackets", "int (f)(int a) { }", ["f"]],
  ["a function pointer as the result", "void (*f(int a))(void) { }", ["f"]],
  ["a function pointer as a parameter", "int f(int (*each)(void)) { }", ["f"]],
  ["a table", "static int (*const table[2])(int) = { a, b };\nstruct s v[] = {{1}};", ["table", "v"]],
  ["types", "struct s { int a; }; typedef enum { A } e; struct __attribute__((packed)) { int b; } v;", []],
  ["braces in comments and literals", "/* { */ int f() { g(\"}\", '}'); // }\n}\nint h() {}", ["f", "h"]],
  ["braces in a macro", "#define BEGIN do { \\\n {\nint f() { }", ["f"]],
  ["extern C", '#ifdef __cplusplus\nextern "C" {\n#endif\nint f() { }\n}', ["f"]],
  [
    "an #if that opens a brace twice",
    "int f() {\n#if A\n if (a) {\n#else\n if (b) {\n#endif\n }\n}\nint g() {\n}",
    ["f", "g"],
  ],
])("finds the definitions among %s", (_name, source, names) => {
  expect(outline(source).map(({ name }) => name)).toEqual(names);
});

test("any text can be outlined, and masking keeps its offsets", () => {
  const pieces = fc.constantFrom(..."{}()\"'/*#\\\n;= ", "f", "int ");
  const holds = (parts: string[]) => {
    const text = parts.join("");
    return maskCode(text).length === text.length && outline(text).every(({ open }) => text[open] === "{");
  };
  fc.assert(fc.property(fc.array(pieces, { maxLength: 60 }), holds), { seed: 1, numRuns: 2000 });
});

test("preprocessed text gives each definition's own place, and what it reaches", () => {
  const text = [
    '# 1 "/usr/include/x.h" 1 3',
    "static int system_function(void) { return 0; }",
    '# 10 "/my code/caf\\303\\251.c" 2',
    'static int leaf(void) { return "MAGIC"[0]; }',
    "static int (*table[])(void) = { leaf };",
    "int unused(void) { return 0; }",
    "int top(void) {",
    "  return table[0]() + system_function();",
    "}",
  ].join("\n");
  const { definitions, skeleton } = readPreprocessed(text, "/");
  expect(reachableFrom("top", definitions)).toMatchObject([
    { name: "leaf", file: "/my code/café.c", line: 10, strings: ['"MAGIC"'] },
    { name: "table" },
    { name: "top", line: 13, endLine: 15 },
  ]);
  expect(skeleton).toHaveLength(text.length);
  expect(skeleton).not.toContain("return");
});

test("a target reaches the function that a pointer variable starts out with", () => {
  const text = [
    '# 1 "/a.c"',
    "int pick(int n) { return n; }",
    "static int (*volatile chosen)(int) = pick;",
    "int top(void) { return chosen(1); }",
  ].join("\n");
  expect(reachableFrom("top", readPreprocessed(text, "/").definitions).map(({ name }) => name)).toContain("pick");
});

test("a target reaches the functions that its set-up stored, but not the set-up itself", () => {
  const text = [
    '# 1 "/a.c"',
    "int first_state(parser *p) { return 0; }",
    "void create(parser *p) { p->step = first_state; }",
    "int target(parser *p) { return p->step(p); }",
    "int entry(parser *p) { create(p); return target(p); }",
  ].join("\n");
  const reached = reachableUnder("entry", "target", readPreprocessed(text, "/").definitions);
  expect(reached.map(({ name }) => name)).toEqual(["first_state", "target"]);
});
