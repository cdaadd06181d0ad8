import { describe, expect, it } from "vitest";
import { CallGraph } from "../../src/code/call-graph";
import { languageOf } from "../../src/code/languages";
import { mentionsIn } from "../../src/code/mentions";
import { outlineOf } from "./outliner";

/**
 * What the function named `start` reaches: `path qualifiedName`, with `?` for a match by name. As in the
 * index, a file is outlined whole only once the graph has asked for it.
 */
async function reachedFromStart(sources: Record<string, string>, whole: string[] = []): Promise<string[]> {
  const files = [];
  for (const [path, text] of Object.entries(sources)) {
    const language = languageOf(path);
    const outline = await outlineOf(path, text, whole.includes(path) ? "whole" : "definitions");
    if (language) files.push({ path, language, mentions: mentionsIn(text), ...outline });
  }
  const graph = new CallGraph(files);
  const edges = graph.named("start").flatMap((start) => graph.callees(start));
  const needed = graph.takeNeeded();
  if (needed.length > 0) return reachedFromStart(sources, [...whole, ...needed]);
  return edges.flatMap(({ targets, byName }) =>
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
      ["a.py A.f", "b.py B.f", "b.py B.g"],
    ],
    [
      "Python: a field that a base in another file declares",
      {
        "a.py": "class A(\n lib.B[int], # C\n metaclass=C):\n def start(self): self.held.f(); make().f()",
        "b.py": "class B:\n def __init__(self): self.held = C()",
        "c.py": "class C:\n def f(s): 0\nclass D:\n def f(s): 0\ndef make(a: int = 1) -> 'D': 0",
      },
      ["c.py C.f", "c.py D.f"],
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
      "C++: fields from the header, smart pointers, bases and the standard library",
      {
        "a.h":
          "class A : public n::Base<int> { std::unique_ptr<B> b_ GUARDED_BY(mu_); const C* const c_; std::string s_; };",
        "a.cpp": "void A::start(C *c) { b_->f(); c_->f(); c->b.f(); s_.f(); f(); auto *made = new C(); made->f(); }",
        "b.cpp": "struct B { void f() {} }; struct C { B b; void f() {} }; void Base::f() {} void f() {}",
      },
      ["b.cpp B::f", "b.cpp C::f", "b.cpp B::f", "b.cpp Base::f", "b.cpp C", "b.cpp C::f"],
    ],
    [
      "C++: a pure virtual method may be that of any class derived from its own",
      {
        "a.cpp":
          "struct I { virtual void f() = 0; }; struct A : I { void f() {} }; void B::f() {} void start(I *i) { i->f(); }",
      },
      ["a.cpp A::f?"],
    ],
    [
      "C++: a nested class is not what its name means elsewhere, and a friend is no field",
      {
        "a.cpp": "class A { friend class B; void start(Iterator *i) { i->f(); B::f(); } };",
        "b.cpp": "class List { class Iterator { void f() {} }; }; struct C : Iterator { void f() {} }; void B::f() {}",
      },
      ["b.cpp List::Iterator::f?", "b.cpp C::f?", "b.cpp B::f"],
    ],
    [
      "SystemVerilog: a task of an interface",
      {
        "a.sv": "class a; task start(); cfg.vif.f(); endtask endclass",
        "b.sv": "interface bus; task f(); endtask endinterface",
      },
      ["b.sv bus::f?"],
    ],
    [
      "Python: constructors, super, annotations and library types",
      {
        "a.py":
          "class A(B):\n def f(s): 0\n def start(self, c: 'C | None'):\n  super().f(); c.f(); b = B(); b.f(); d = dict(); d.f()",
        "b.py": "class B:\n def f(s): 0\nclass C:\n def f(s): 0",
      },
      ["b.py B.f", "b.py C.f", "b.py B.f"],
    ],
    [
      "TypeScript: constructors, results and fields of other objects",
      {
        "a.ts": `class A { constructor() {} f() {} } class B extends A {} class C { f() {} } interface H { c: C }
          async function open(): Promise<B> {}
          async function start(h: H, m: Map<A, A>) { new A(); const b = await open(); b.f(); h.c.f(); m.f(); }`,
      },
      ["a.ts A.constructor", "a.ts open", "a.ts A.f", "a.ts C.f"],
    ],
    [
      "Java: inherited fields and methods, results and library types",
      {
        "A.java": "class A extends B { void start(List<C> l) { g(); c.f(); make().f(); l.f(); } }",
        "B.java": "class B { C c; void g() {} void f() {} C make() {} } class C { void f() {} void g() {} }",
      },
      ["B.java B.g", "B.java C.f", "B.java B.make", "B.java C.f"],
    ],
    [
      "Go: fields, embedding, results and library types",
      {
        "a.go": "package a\nfunc start(s *S) { s.t.F(); s.F(); t, err := open(); t.F(); s.mu.F() }",
        "b.go": `package a\ntype S struct { *U; t T; mu sync.Mutex }\ntype T struct {}\nfunc open() (*T, error) {}
          func (t T) F() {}\nfunc (u U) F() {}`,
      },
      ["b.go T.F", "b.go U.F", "b.go open", "b.go T.F"],
    ],
    [
      "Rust: fields, boxes, results and a trait's own methods",
      {
        "a.rs": `struct A { b: Box<B>, v: Vec<B> } struct B; trait T { fn g(&self) {} } impl T for A {}
          impl B { fn open() -> Result<Self, E> {} fn f(&self) {} fn g(&self) {} }
          impl A { fn f(&self) {} fn start(&self) { self.b.f(); self.v.f(); self.g(); let b = B::open()?; b.f(); } }`,
      },
      ["a.rs B::f", "a.rs T::g", "a.rs B::open", "a.rs B::f"],
    ],
    [
      "SystemVerilog: packages and classes",
      {
        "a.sv": "class a extends b; c held; task start(); p::f(); f(); held.f(); endtask endclass",
        "b.sv": ["package p;", "endpackage class b;", "endclass class c;", "endclass"].join(
          " function void f(); endfunction ",
        ),
      },
      ["b.sv p::f", "b.sv b::f", "b.sv c::f"],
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
