/** `module` is a hardware module, interface or program; `type` is an enum or an alias. */
export type SymbolKind = "function" | "method" | "class" | "struct" | "module" | "namespace" | "type" | "macro";

/** A definition in a source file. Lines and columns count from 1. */
export interface CodeSymbol {
  name: string;
  /** With its enclosing scopes, as the language spells it: `ns::Class::method`, `Class.method`. */
  qualifiedName: string;
  /** The names of the enclosing scopes, outermost first. */
  scopes: string[];
  kind: SymbolKind;
  /** The first line of the definition, its return type and decorators included. */
  line: number;
  endLine: number;
  nameLine: number;
  nameColumn: number;
  /** Only this file, and files that include it, can refer to it: `static` in C. */
  fileLocal: boolean;
  /** The name of the type that a function is declared to return. */
  returns?: string;
  /** The switches that an `#if` around a macro wants defined. */
  needs?: string[];
}

/** A call as it is written, or an instance of a hardware module. */
export interface Call {
  name: string;
  /** `f()`, `Scope::f()`, `object.f()` or `f u0 (...)`. */
  form: "plain" | "scoped" | "member" | "instance";
  /** The last name before the `::` or `.`, or the name of the instance. */
  qualifier?: string;
  /** The declared type of the receiver. `make()` and `Table.open()` stand for whatever those return. */
  receiverType?: string;
  /** Where the receiver is a field, as in `a.b.f()`: the type of `a`, or `self`, or empty if it is unknown. */
  holderType?: string;
  line: number;
  /** The index of the enclosing symbol; absent at the top level of a file. */
  caller?: number;
}

/** An `#include` (only `from`), or a name that an import binds. */
export interface Import {
  from: string;
  /** The name in the other file; absent when the whole module is bound. */
  name?: string;
  /** The name in this file; `*` when every name is taken. */
  alias?: string;
}

/** A field of a class or, with no name, a class that it derives from. */
export interface Member {
  owner: string;
  name?: string;
  type: string;
}

/** All that is kept of a parsed file. Symbols are in source order, outer before inner. */
export interface Outline {
  symbols: CodeSymbol[];
  calls: Call[];
  imports: Import[];
  members: Member[];
  /** The name of every `#define`. */
  defines?: string[];
  /** Bodies were passed over. All symbols, bases and includes are here; calls, fields and other imports may not be. */
  partial?: boolean;
}
