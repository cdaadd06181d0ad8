import { afterAll, expect, it } from "vitest";
import { OverviewReader } from "../../src/app/overview-reader";

const reader = new OverviewReader();
afterAll(() => reader.dispose());

it.each<[string, string, string[]]>([
  ["a.c", "int parse(const char *s) { return 0; }\nint version(void) { return 1; }\nint main(int n) {}", ["parse"]],
  [
    "a.c",
    "static int step(state *s) { return 0; }\nstatic int\nscan(int n,\n  const uint8_t *p) { return 0; }",
    ["scan"],
  ],
  ["a.cpp", "struct A { ~A() {} bool operator==(A b) {}\n int read(std::string s) { return 0; } };", ["A::read"]],
  ["a.py", "def load(text):\n    def inner(x): pass\ndef _own(x): pass\nclass A:\n    def size(self): pass", ["load"]],
  ["a.py", "class A:\n    def __init__(self, x): pass\n    @staticmethod\n    def of(text): pass", ["A.of"]],
  ["a.ts", "const a = text => f();\nconst b = () => g(1);\nexport function c<T>(x: T) {}", ["a", "c"]],
  ["a.sv", "interface bus; endinterface\nmodule top(input a);\nendmodule", ["top"]],
  ["tests/a.c", "int check(const char *s) { return 0; }", []],
  ["src/a.test.ts", "function check(text) {}", []],
  ["fifo_tb.v", "module fifo_tb; endmodule", []],
])("offers in %s (%j) only %j", async (file, text, expected) => {
  const targets = await reader.targets(file, text);
  expect(targets.filter(({ isLikely }) => isLikely).map(({ name }) => name)).toEqual(expected);
});
