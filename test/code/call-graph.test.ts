import { describe, expect, it } from "vitest";
import { CallGraph } from "../../src/code/call-graph";
import { languageOf } from "../../src/code/languages";
import { outlineOf } from "./outliner";

/** What the function named `start` reaches: `path qualifiedName`, with `?` for a match by name. */
async function reachedFromStart(sources: Record<string, string>): Promise<string[]> {
  const files = [];
  for (const [path, text] of Object.entries(sources)) {
    const language = languageOf(path);
    if (language) files.push({ path, language, ...(await outlineOf(path, text)) });
  }
  const graph = new CallGraph(files);
  return graph
    .named("start")
    .flatMap((start) => graph.callees(start))
    .flatMap(({ targets, byName }) =>
      targets.map(({ file, symbol }) => `${file.path} ${symbol.qualifiedName}${byName ? "?" : ""}`),
    );
}

describe("resolving a call", () => {
  it.each<[string, Record<string, string>, string[]]>([
    [
      "C: a static function belongs to its own file",
      {
        "a.c": "static int f() {} int start() { f(); g(); h(); }",
        "b.c": "static int f() {} static int g() {} int h() {}",
      },
      ["a.c f", "b.c h"],
    ],
    [
      "C: static functions and macros arrive through includes",
      {
        "a.c": '#include "b.h"\nint start() { f(); M(1); }',
        "b.h": "#include <lib/c.h>\n#define M(x) x",
        "include/lib/c.h": "static inline int f() {}",
        "other.h": "static inline int f() {}\n#define M(x) x",
      },
      ["include/lib/c.h f", "b.h M"],
    ],
    [
      "C: two programs define the name",
      { "a.c": "int start() { f(); }", "b.c": "int f() {}", "c.c": "int f() {}" },
      ["b.c f?", "c.c f?"],
    ],
    [
      "C: a function pointer is not the function of that name",
      { "a.c": "int read() {} int start(io *p) { p->read(); }" },
      [],
    ],
    [
      "C: a macro that renames a function in some builds",
      {
        "a.c": '#include "a.h"\nint start() { f(); g(); }',
        "a.h": "#ifdef PREFIX\n#define f z_f\n#define g(x) fast(x)\n#endif",
        "b.c": "int f() {} int g() {} int fast() {}",
      },
      ["b.c f", "b.c g", "a.h g"],
    ],
    [
      "C: a macro used without parentheses",
      { "a.c": "#define NEXT get(in)\nint start() { return NEXT; }" },
      ["a.c NEXT"],
    ],
    ["C: a struct is not called", { "a.c": "struct stat { int a; }; int start() { stat(1); }" }, []],
    ["C: other languages do not count", { "a.c": "int start() { f(); }", "b.py": "def f(): pass" }, []],
    [
      "C++: own class first, then declared types and scopes",
      {
        "a.cpp": "void A::start(B &b) { f(); b.f(); n::f(); std::f(); B made(1); }\nvoid f() {}",
        "b.cpp": "void A::f() {} B::B(int) {} void B::f() {} namespace n { void f() {} }",
      },
      ["b.cpp A::f", "b.cpp B::f", "b.cpp n::f", "b.cpp B::B"],
    ],
    [
      "C++: a receiver of unknown type",
      { "a.cpp": "void start() { get()->f(); } void A::f() {} void B::f() {}" },
      ["a.cpp A::f?", "a.cpp B::f?"],
    ],
    [
      "Python: imports, aliases and built-ins",
      {
        "a.py": "import os\nimport pkg.b as m\nfrom pkg.b import f as g\ndef start(): g(); m.f(); open(); os.open()",
        "pkg/b.py": "def f(): pass\ndef open(): pass",
        "c.py": "def f(): pass",
      },
      ["pkg/b.py f", "pkg/b.py f"],
    ],
    [
      "Python: self, fields and inherited methods",
      {
        "a.py":
          "class A(B):\n def __init__(self): self.b = B()\n def f(self): pass\n def start(self): self.f(); self.b.f(); self.g(); f()",
        "b.py": "class B:\n def f(self): pass\n def g(self): pass",
      },
      ["a.py A.f", "b.py B.f", "b.py B.g?"],
    ],
    [
      "Python: a name that a package passes on",
      { "a.py": "import pkg\nfrom pkg import f\ndef start(): f(); pkg.f()", "pkg/core.py": "def f(): pass" },
      ["pkg/core.py f?", "pkg/core.py f?"],
    ],
    [
      "TypeScript: relative imports and typed parameters",
      {
        "src/a.ts":
          'import { f as g, type C } from "./b.js";\nimport * as lib from "../lib";\nfunction start(c: C) { g(); lib.f(); c.f(); }',
        "src/b.ts": "export function f() {} export class C { f() {} }",
        "lib/index.ts": "export function f() {}",
      },
      ["src/b.ts f", "lib/index.ts f", "src/b.ts C.f"],
    ],
    [
      "JavaScript: require",
      {
        "a.js": 'const { f } = require("./b");\nconst c = require("./c");\nfunction start() { f(); c.f(); }',
        "b.js": "exports.f = () => {};",
        "c.js": "function f() {}",
      },
      ["b.js f", "c.js f"],
    ],
    [
      "Java: fields, static calls and constructors",
      {
        "p/A.java": "import q.B; class A { B b; void f() {} void start() { f(); b.f(); C.f(); new B(); new C(); } }",
        "q/B.java": "class B { B() {} void f() {} }",
        "p/C.java": "class C { static void f() {} }",
      },
      ["p/A.java A.f", "q/B.java B.f", "p/C.java C.f", "q/B.java B.B", "p/C.java C"],
    ],
    [
      "Go: packages and receivers",
      {
        "a/a.go": 'package a\nimport "example.com/m/b"\nfunc (s *S) start() { F(); b.F(); s.F() }',
        "a/more.go": "package a\nfunc F() {}\nfunc (s S) F() {}\nfunc (t T) F() {}",
        "b/lib.go": "package b\nfunc F() {}",
      },
      ["a/more.go F", "b/lib.go F", "a/more.go S.F"],
    ],
    [
      "Rust: uses, paths and Self",
      {
        "src/a.rs":
          "use crate::b::{f, B};\nimpl A { fn new() {} fn start() { f(); c::f(); Self::new(); B::new(); Vec::new(); } }",
        "src/b.rs": "pub fn f() {} impl B { fn new() {} }",
        "src/c/mod.rs": "pub fn f() {}",
      },
      ["src/b.rs f", "src/c/mod.rs f", "src/a.rs A::new", "src/b.rs B::new"],
    ],
    [
      "Verilog: an instance is of a module",
      {
        "a.v": "module start; alu u(); endmodule",
        "b.v": "module alu; endmodule module c; task alu; endtask endmodule",
      },
      ["b.v alu"],
    ],
  ])("%s", async (_, sources, expected) => {
    expect(await reachedFromStart(sources)).toEqual(expected);
  });
});
