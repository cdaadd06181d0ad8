import { expect, it } from "vitest";
import { outlineOf } from "./outliner";

it.each([
  ["nesting", "class A:\n\tdef f(s):\n\t\tdef g(): 0\n\n\tx = 1\ny = 2", ["A 1-5", "A.f 2-3", "A.f.g 3-3"]],
  ["decorators", "@a(1,\n2)\n# why\n@b\nasync def f(): 0\ndef g(): 0", ["f 1-5", "g 6-6"]],
  ["a head over several lines", "def f(\n  a,\n) -> int:\n  return [\n1]\nx = 1", ["f 1-5"]],
  ["a backslash", "def f():\n  return 1 + \\\n2\nx = 1", ["f 1-3"]],
  ["code in a long string", `def f():\n  """a "" \\"""\ndef no(): (\n"""\ndef g(): '''"""'''`, ["f 1-4", "g 5-5"]],
  ["brackets and quotes in strings and comments", `def f():\n  g("(#", '\\'[') # it's (\nx = 1`, ["f 1-2"]],
  ["comments at any indentation", "def f():\n  a\n# b\n  c\n  # d\n\n# e\ndef g(): 0", ["f 1-5", "g 8-8"]],
  ["a bracket that is not typed yet", "def f():\n  g(1,\ndef h():\n  0", ["f 1-2", "h 3-4"]],
  ["names that only start like keywords", "define = 1\nclasses = 2\ndef größe[T](a: T): 0", ["größe 3-3"]],
])("finds Python's definitions through %s", async (_, source, expected) => {
  const { symbols } = await outlineOf("a.py", source, "definitions");
  expect(symbols.map(({ qualifiedName, line, endLine }) => `${qualifiedName} ${line}-${endLine}`)).toEqual(expected);
});
