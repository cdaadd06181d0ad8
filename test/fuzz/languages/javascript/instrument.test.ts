import { runInNewContext } from "node:vm";
import ts from "typescript";
import { expect, test } from "vitest";
import { instrument } from "../../../../src/fuzz/languages/javascript/compiler/instrument";
import { BASE, COMPARE, COUNTS, reachableUnits } from "../../../../src/fuzz/languages/javascript/units";

function evaluate(code: string, counts = new Float64Array(1000)): unknown {
  const options = {
    compilerOptions: { target: ts.ScriptTarget.ES2022, alwaysStrict: false, ignoreDeprecations: "6.0" },
  };
  const globals = { [COUNTS]: counts, [COMPARE]: (value: unknown) => value };
  return runInNewContext(ts.transpileModule(code.replaceAll(BASE, "0"), options).outputText, globals);
}

test.each([
  ["no semicolons", "function f(a) {\n  let b = a\n  if (a) b++\n  b *= 2\n  return b\n}\nf(1)", 4],
  [
    "a dangling else",
    "function f(a, b) { if (a) if (b) return 1; else return 2; return 3 }; '' + [f(1, 0), f(0, 0)]",
    "2,3",
  ],
  [
    "labels",
    "function f() { let n = 0; a: for (;;) { for (;;) { if (++n > 2) break a; continue a } } return n }; f()",
    3,
  ],
  ["minified code", 'function f(a){if(a)return"ab"==a?1:2;else do a++;while(a<3);return a}f("ab")+f(0)', 4],
  ["a directive", "function f() { 'use strict'; return this === undefined }; f()", true],
  ["an empty body", "function f() {}; function g() { 'use strict' }; f() === g()", true],
  ["an object from an arrow", "const f = (a) => ({ a }), g = (a) => (b) => a ?? b; f(1).a + g(null)(2)", 3],
  [
    "falling through",
    'function f(a) { let n = 0; switch (a) { case "xx": case "yy": n++; default: n++ } return n }; f("xx")',
    2,
  ],
  ["a call that needs its object", "const o = { n: 1, m() { return this.n } }; const f = () => o && o.m(); f()", 1],
  ["a hoisted function", "function f() { return g(); function g() { return 5 } }; f()", 5],
  ["a default that is a function", "function f(g = (x) => x || 7) { return g(0) }; f()", 7],
  ["an undeclared name under typeof", 'function f() { return typeof missing === "undefined" }; f()', true],
  [
    "parameter properties",
    "class A { n = 1 }; class B extends A { constructor(private m: number) { super() } sum() { return this.n + this.m } }; new B(2).sum()",
    3,
  ],
  ["overloads and enums", "enum E { A = 4 }; function f(a: E): E; function f(a: any) { return a as E }; f(E.A)", 4],
])("counting changes neither the result nor the lines of %s", (_, source, expected) => {
  const { code } = instrument("file.ts", source);
  expect(evaluate(code)).toBe(expected);
  expect(code.split("\n")).toHaveLength(source.split("\n").length);
});

test("lines and branches are counted as they were written", () => {
  const source = "type T = number;\n\nfunction f(a: T) {\n  if (a > 0)\n    return 1;\n  return 2;\n}\nf(1); f(2);";
  const { code, units } = instrument("file.ts", source);
  const counts = new Float64Array(100);
  evaluate(code, counts);
  const counted = (list: [number, number][] = []) => list.map(([line, counter]) => `${line}:${counts[counter]}`);
  expect(counted(units[0]?.lines)).toEqual(["3:2", "4:2", "5:2", "6:0"]);
  expect(counted(units[0]?.branches)).toEqual(["4:2", "4:0"]);
});

test("a target reaches what it names, with its tables and their literals, and nothing else", () => {
  const { units } = instrument(
    "file.js",
    `const table = { word() { return /^GIF8[79]a/ } };
     function helper(text) { return table[text] ?? text === "magic" }
     function unused() { return "other" }
     exports.parse = function (text) { if (!text) throw new Error("no text"); return [text].map((each) => helper(each)) };`,
  );
  const reached = [
    ...reachableUnits(
      [{ file: "file.js", base: 0, units }],
      units.filter(({ key }) => key === "parse"),
    ),
  ];
  expect([...new Set(reached.map(({ name }) => name))].sort()).toEqual(["helper", "parse", "table", "table.word"]);
  expect(reached.flatMap(({ words }) => words.map((word) => Buffer.from(word, "base64").toString())).sort()).toEqual([
    "GIF87a",
    "magic",
  ]);
});
