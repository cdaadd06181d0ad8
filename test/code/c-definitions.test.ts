import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { scanC } from "../../src/code/c/scan";
import { outlineOf } from "./outliner";

/** Each function as `qualifiedName first-last`. */
async function functionsIn(source: string): Promise<string[]> {
  const { symbols } = await outlineOf("a.cpp", source, "definitions");
  return symbols
    .filter(({ kind }) => kind === "function" || kind === "method")
    .map(({ qualifiedName, line, endLine }) => `${qualifiedName} ${line}-${endLine}`);
}

describe("C functions", () => {
  it.each([
    ["a macro around the return type", "PUBLIC(doc *) parse(const char *s)\n{\n}", ["parse 1-3"]],
    ["macros on both sides of the type", "EXTERN int EXPORT inflate(z *s) {}", ["inflate 1-1"]],
    ["the type on a line of its own", "static int\nstep(ctx *c)\n{\n}", ["step 1-4"]],
    ["attributes before and after", "__attribute__((cold)) int __init up(int a) __acquires(l) {}", ["up 1-1"]],
    ["a name in capitals", "PUBLIC(int) CRC32(const char *p) {}\nvoid MD5(void) HOT(1) {}", ["CRC32 1-1", "MD5 2-2"]],
    ["K&R parameters", "int x;\nint EXPORT sum(a, b)\n  int a;\n  int (*b)();\n{\n}", ["sum 2-6"]],
    ["K&R with no return type", "main(argc, argv) char **argv; {}", ["main 1-1"]],
    ["a returned function pointer", "void (*on(int n, void (*h)(int)))(int) {}", ["on 1-1"]],
    ["a name in parentheses or a macro", "int (top)(S *s) {}\nint PREFIX(end)(S *s) {}", ["top 1-1", "end 2-2"]],
    ["a definition inside a macro", "DEFINE(void, fail, (int code), NORETURN) {}", ["fail 1-1"]],
    ["a test macro", "TEST(Suite, Case) {}", ["TEST(Suite, Case) 1-1"]],
    ["a returned struct", "struct p *at(void) {}\nenum e GET(void) {}", ["at 1-1", "GET 2-2"]],
    ["a macro with no semicolon before it", "REGISTER(x)\n\nint f(int a) {}", ["f 3-3"]],
    [
      "prototypes, tables and structs",
      "int f(void);\nint t[] = { A(1), 2 };\nstruct ALIGN(8) s { int (*g)(void); };",
      [],
    ],
    [
      "braces in comments and literals",
      `int f() { /* } */ g("}\\"", '}', '"'); // }\n}\nint h() {}`,
      ["f 1-2", "h 3-3"],
    ],
    ["a brace in a macro", "#define OPEN { /* a \\\n b */ \\\n {\nint f() {}", ["f 4-4"]],
    [
      "an extern block",
      '#ifdef __cplusplus\nextern "C" {\n#endif\nint f() {}\n#ifdef __cplusplus\n}\n#endif',
      ["f 4-4"],
    ],
    ["one for each platform", "#ifdef A\nint f() {}\n#else\nint f() {}\n#endif", ["f 2-2", "f 4-4"]],
    [
      "two heads for one body",
      "#if A\nint f(int a) {\n#else\nint f(long a) {\n#endif\n}\nint g() {}",
      ["f 2-6", "g 7-7"],
    ],
    [
      "blocks opened under opposite conditions",
      "int f() {\n#ifdef A\nif (a) {\n#endif\n#if !defined(A)\nif (b) {\n#endif\n}\n}\nint g() {}",
      ["f 1-9", "g 10-10"],
    ],
    ["code under #if 0", "#if 0\nit's gone {\nint old() {}\n#else\nint f() {}\n#endif", ["f 5-5"]],
    [
      "C++ keywords as C names",
      "int f(int new, int class) { try = this; }\nint delete(void) {}",
      ["f 1-1", "delete 2-2"],
    ],
    ["a namespace parameter or return type", "struct namespace *find(int namespace) {}", ["find 1-1"]],
    ["a brace that is not typed yet", "int f() {\n  if (a) {\n}\nint g() {\n}", ["f 1-3", "g 4-5"]],
    ["a parenthesis that is not typed yet", "int f() {\n  g(1,\n}\nint h() {}", ["f 1-3", "h 4-4"]],
    ["CRLF line ends", "#define A \\\r\n {\r\nint f()\r\n{\r\n}\r\n", ["f 3-5"]],
    ["text outside the BMP", '/* 😀😀 */ int größe() { g("😀"); }\nint h() {}', ["größe 1-1", "h 2-2"]],
  ])("reads %s", async (_, source, expected) => {
    expect(await functionsIn(source)).toEqual(expected);
  });

  it("marks what other files cannot call", async () => {
    const source = "static int a() {}\nint b() {}\nnamespace { int c() {} }\nstruct S { static int d() {} };";
    const { symbols } = await outlineOf("a.cpp", source);
    expect(symbols.filter(({ fileLocal }) => fileLocal).map(({ name }) => name)).toEqual(["a", "c"]);
  });

  it("gives the place of the name as well as the range", async () => {
    const { symbols } = await outlineOf("a.c", "static int\n  *step(void)\n{\n}");
    expect(symbols).toMatchObject([{ line: 1, nameLine: 2, nameColumn: 4, endLine: 4 }]);
  });

  it("keeps every definition inside the text, however broken the code", () => {
    const pieces =
      "{ } ( ) < > ; : :: , = \" ' /* */ f A struct operator namespace \n \n#if\n \n#else\n \n#endif\n".split(" ");
    const property = fc.property(fc.array(fc.constantFrom(...pieces), { size: "medium" }), (words) => {
      const text = words.join(" ");
      return scanC(text).definitions.every(
        ({ start, nameStart, end }) => start <= nameStart && nameStart < end && end <= text.length,
      );
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});

describe("C++ functions", () => {
  it.each([
    ["nested namespaces", "namespace a::b { inline namespace v VISIBLE(x) { void f() {} } }", ["a::b::v::f 1-1"]],
    [
      "an exported class",
      "class API Doc final : public B<int> {\npublic:\n  int size() const {}\n};",
      ["Doc::size 3-3"],
    ],
    ["methods out of line", "template <class T, int N = 2>\nT ns::Box<T, N>::get() const {}", ["ns::Box::get 1-2"]],
    ["initialisers and a destructor", "A::A(int x) : b(x), c{1}, d{2} {\n}\nA::~A() {}", ["A::A 1-2", "A::~A 3-3"]],
    [
      "operators",
      "bool operator<(A a, A b) {}\nint A::operator()(int) {}\nA::operator bool() {}\nA &A::operator=(A a) {}",
      ["operator< 1-1", "A::operator() 2-2", "A::operator bool 3-3", "A::operator= 4-4"],
    ],
    ["a trailing return type", "auto f(int a) noexcept(true) -> decltype(g(a)) {}", ["f 1-1"]],
    ["a function type as the result", "std::function<void(int a)> make() {}", ["make 1-1"]],
    ["a specialisation", "template <> int f<int>(int a) {}", ["f 1-1"]],
    [
      "a macro that opens a namespace",
      "NS_BEGIN\nstruct A { void f() {} };\nNS_END\n\nvoid g() {}",
      ["A::f 2-2", "g 5-5"],
    ],
    ["a class inside a function", "void f() {\n  struct L { void g() {} };\n}", ["f 1-3", "f::L::g 2-2"]],
    [
      "lambdas, raw strings and digit separators",
      `auto l = [](int a) {};\nint f() { R"x(}")x"; g(1'000, '}'); }`,
      ["f 2-2"],
    ],
  ])("reads %s", async (_, source, expected) => {
    expect(await functionsIn(source)).toEqual(expected);
  });
});
