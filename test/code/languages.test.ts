import { describe, expect, it } from "vitest";
import { outlineOf } from "./outliner";

interface Case {
  file: string;
  source: string[];
  /** `kind qualifiedName first-last` */
  symbols: string[];
  /** `caller > name` */
  calls: string[];
}

const CASES: Case[] = [
  {
    file: "a.c",
    source: [
      "#define TRY(x) do { if (!(x)) fail(); } while (0)",
      "typedef struct { int (*hook)(void); } ctx;",
      "int run(ctx *c, va_list ap) {",
      "  TRY(step(va_arg(ap, int)));",
      "  for_each(i, c) { c->hook(); }",
      "#ifdef FAST",
      "  return fast();",
      "#else",
      "  return slow();",
      "#endif",
      "}",
    ],
    symbols: ["macro TRY 1-1", "struct ctx 2-2", "function run 3-11"],
    calls: [
      "TRY > fail",
      "run > TRY",
      "run > step",
      "run > va_arg",
      "run > for_each",
      "run > hook",
      "run > fast",
      "run > slow",
    ],
  },
  {
    file: "a.cpp",
    source: [
      "namespace io { class File { void close() { flush<int>(); } }; }",
      "void io::open() { File f(1); f.close(); std::sort(a); new Box<int>(); }",
      "Log::Log() : level(initial()) {}",
    ],
    symbols: [
      "namespace io 1-1",
      "class io::File 1-1",
      "method io::File::close 1-1",
      "function io::open 2-2",
      "method Log::Log 3-3",
    ],
    calls: ["close > flush", "open > File", "open > close", "open > sort", "open > Box", "Log > initial"],
  },
  {
    file: "a.py",
    source: [
      "class Shop:",
      "    @property",
      "    async def total(self):",
      "        def add(x): return round(x)",
      "        return self.tax(add(1))",
      "main()",
    ],
    symbols: ["class Shop 1-5", "method Shop.total 2-5", "function Shop.total.add 4-4"],
    calls: ["add > round", "total > tax", "total > add", "(top) > main"],
  },
  {
    file: "a.js",
    source: [
      "const load = async (url) => parse(await fetch(url));",
      "class Cart { #sum() { this.items.map((item) => price(item)); } add = () => new Item(); }",
      "Cart.prototype.clear = function () {};",
      "exports.view = () => <Row a={1}><b /></Row>;",
      "const api = { get() {}, put: () => {} };",
    ],
    symbols: [
      "function load 1-1",
      "class Cart 2-2",
      "method Cart.#sum 2-2",
      "method Cart.add 2-2",
      "method Cart.clear 3-3",
      "function view 4-4",
      "method api.get 5-5",
      "method api.put 5-5",
    ],
    calls: ["load > parse", "load > fetch", "#sum > map", "#sum > price", "add > Item", "view > Row"],
  },
  {
    file: "a.ts",
    source: [
      "export interface Shape { area(): number }",
      "export function scale(a: number): void;",
      "export function scale<T>(a: T) { check<T>(<number>a); }",
      "namespace geo { export abstract class Base { draw() { this.pen?.move(); } } }",
    ],
    symbols: [
      "type Shape 1-1",
      "function scale 3-3",
      "namespace geo 4-4",
      "class geo.Base 4-4",
      "method geo.Base.draw 4-4",
    ],
    calls: ["scale > check", "draw > move"],
  },
  {
    file: "a.tsx",
    source: ["export const App = ({ id }: Props) => <Page title={titleOf(id)} />;"],
    symbols: ["function App 1-1"],
    calls: ["App > Page", "App > titleOf"],
  },
  {
    file: "A.java",
    source: [
      "class Bank {",
      "  Bank() { reset(); }",
      "  @Override",
      "  public void pay() { new Box<Coin>().open(); all(Bank::log); }",
      "  interface Rule { boolean allows(); }",
      "}",
    ],
    symbols: [
      "class Bank 1-6",
      "method Bank.Bank 2-2",
      "method Bank.pay 3-4",
      "class Bank.Rule 5-5",
      "method Bank.Rule.allows 5-5",
    ],
    calls: ["Bank > reset", "pay > Box", "pay > open", "pay > all", "pay > log"],
  },
  {
    file: "a.go",
    source: [
      "package a",
      "type List[T any] struct{}",
      "func (l *List[T]) Push(v T) { l.grow(); go func() { notify() }() }",
      "func main() { fmt.Println(Max[int](1, 2), Min[int](1)) }",
    ],
    symbols: ["type List 2-2", "method List.Push 3-3", "function main 4-4"],
    calls: ["Push > grow", "Push > notify", "main > Println", "main > Max", "main > Min"],
  },
  {
    file: "a.rs",
    source: [
      "struct Lexer<'a>(&'a str);",
      "impl<'a> Iterator for Lexer<'a> { fn next(&mut self) { self.bump(); Token::new(); s.parse::<u8>(); } }",
      "mod tests { fn empty() { assert!(lex(1).is_none()); } }",
    ],
    symbols: ["struct Lexer 1-1", "method Lexer::next 2-2", "namespace tests 3-3", "function tests::empty 3-3"],
    calls: ["next > bump", "next > new", "next > parse", "empty > assert", "empty > lex", "empty > is_none"],
  },
  {
    file: "a.v",
    source: [
      "`timescale 1ns/1ps",
      "// module commented(a);",
      "(* keep *) module top(clk `EXTRA_PORTS);",
      "`ifdef FAST",
      "  fast_alu #(.W(8)) alu (.clk(clk));",
      "`else",
      "  generate if (1) begin : g slow_alu a0 (clk), a1 (clk); end endgenerate",
      "`endif",
      "  function parity(input a); parity = fold(a); endfunction",
      "endmodule",
      "module unfinished(input a);",
      "  assign b =",
      "endmodule",
      "module leaf; endmodule",
    ],
    symbols: ["module top 3-10", "function top::parity 9-9", "module unfinished 11-13", "module leaf 14-14"],
    calls: ["top > fast_alu", "top > slow_alu", "top > slow_alu", "parity > fold"],
  },
  {
    file: "a.sv",
    source: [
      "package bus_pkg; class driver; function new(); super.new(); endfunction endclass endpackage",
      "interface bus_if; bus_checker check (.*); endinterface",
      "module core import bus_pkg::*; #(parameter W = 1) (",
      "  interface bus, input clk);",
      "  task automatic send(); bus_pkg::pack(1); endtask",
      "endmodule : core",
    ],
    symbols: [
      "namespace bus_pkg 1-1",
      "class bus_pkg::driver 1-1",
      "method bus_pkg::driver::new 1-1",
      "module bus_if 2-2",
      "module core 3-6",
      "function core::send 5-5",
    ],
    calls: ["bus_if > bus_checker", "send > pack"],
  },
];

describe.each(CASES)("the outline of $file", ({ file, source, symbols, calls }) => {
  it.each([
    ["LF", "\n"],
    ["CRLF", "\r\n"],
  ])("has its symbols and calls with %s line ends", async (_, lineEnd) => {
    const outline = await outlineOf(file, source.join(lineEnd));
    const callerName = (index: number | undefined) => outline.symbols[index ?? -1]?.name ?? "(top)";
    expect(outline.symbols.map((s) => `${s.kind} ${s.qualifiedName} ${s.line}-${s.endLine}`)).toEqual(symbols);
    expect(outline.calls.map(({ caller, name }) => `${callerName(caller)} > ${name}`)).toEqual(calls);
  });
});
