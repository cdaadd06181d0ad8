import fc from "fast-check";
import { expect, test } from "vitest";
import { plainName } from "../../../../src/fuzz/languages/c/cpp/names";
import { outlineCpp } from "../../../../src/fuzz/languages/c/cpp/outline";
import { reachableFrom, readPreprocessed } from "../../../../src/fuzz/languages/c/preprocessed";
import { parseType } from "../../../../src/fuzz/languages/c/types";

test.each([
  ["namespaces", "namespace a { namespace b::c { int f() {} } int g() {} } int h() {}", ["a::b::c::f", "a::g", "h"]],
  ["an anonymous namespace", 'namespace { int f() {} } extern "C" { int g() {} }', ["f", "g"]],
  [
    "a class",
    "class API R final : public B<int> { public: R() {} ~R() {} int f() const {} };",
    ["R::R", "R::~R", "R::f"],
  ],
  ["a method outside its class", "template <class T> auto ns::R<T>::f(T a) noexcept -> int {}", ["ns::R::f"]],
  ["initialisers", "R::R(int a) : x_{a}, y_(a), z_({1}) {} int g() {}", ["R::R", "g"]],
  ["braces in a default argument", "int f(Options o = {}) {} int g() {}", ["f", "g"]],
  [
    "operators",
    "bool operator<(A a, A b) {} struct S { int operator()(int) {} S &operator=(S) {} };",
    ["operator<", "S::operator()", "S::operator="],
  ],
  ["macros around the name", "EXPORT(int) f(int a) LOCKS(mutex) {}", ["f"]],
  ["an enum and a struct result", "enum class E : int { A }; struct s *f(void) {}", ["f"]],
  ["a raw string and digit separators", 'int f() { return R"x(}")x"[1\'0]; } int g() {}', ["f", "g"]],
  ["a table", "static const Entry table[] = {{f}}; int g() {}", ["table", "g"]],
])("finds the definitions among %s", (_name, source, names) => {
  expect(outlineCpp(source).map(({ qualified }) => qualified)).toEqual(names);
});

test("a constructor reaches the constructors of the members that it initialises", () => {
  const source = "struct In { In(int) {} }; struct Lexer { Lexer() : input_(1) {} In input_; }; void f() { Lexer a; }";
  const { definitions } = readPreprocessed(`# 1 "a.cpp"\n${source}\n`, "/", "c++");
  expect(reachableFrom("f", definitions).map(({ qualified }) => qualified)).toEqual(["In::In", "Lexer::Lexer", "f"]);
});

test("any text can be outlined", () => {
  const pieces = fc.constantFrom(..."{}()<>\"':;= ", "f", "class ", "namespace ", "operator");
  const holds = (parts: string[]) => outlineCpp(parts.join("")).every(({ open }) => parts.join("")[open] === "{");
  fc.assert(fc.property(fc.array(pieces, { maxLength: 60 }), holds), { seed: 1, numRuns: 2000 });
});

test.each([
  ["parse", "parse"],
  ["ns::Reader::parse(char const*, unsigned long) const", "ns::Reader::parse"],
  ["bool (anonymous namespace)::Reader<char>::parse[abi:cxx11]<0>(char const*)", "Reader::parse"],
  ["ns::operator>>(std::istream&, ns::Value&)", "ns::operator>>"],
  ["ns::walk(int)::$_0::operator()(char) const", "ns::walk"],
])("%s is named %s", (printed, name) => {
  expect(plainName(printed)).toBe(name);
});

test.each([
  ["const std::string &", { kind: "standard", name: "string", isConst: true, reference: "&" }],
  [
    "std::vector<const char *> *",
    { kind: "pointer", to: { name: "vector", isConst: false, of: [{ kind: "pointer" }] } },
  ],
  ["std::function<bool (int, char *)> &&", { kind: "standard", name: "function", reference: "&&" }],
  ["const char *&", { kind: "pointer", reference: "&", to: { isConst: true } }],
  ["ns::Box<int> (int) const noexcept", { kind: "function", returns: { kind: "record", tag: "struct ns::Box" } }],
  ["Loop", { kind: "pointer", to: { kind: "unknown" } }],
])("reads the type %s", (printed, type) => {
  const names = new Map([
    ["ns::Box", "struct ns::Box"],
    ["Loop", "Loop *"],
  ]);
  expect(parseType(printed, names)).toMatchObject(type);
});
