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
}

/** A call as it is written, or an instance of a hardware module. */
export interface Call {
  name: string;
  /** `f()`, `Scope::f()`, `object.f()` or `f u0 (...)`. */
  form: "plain" | "scoped" | "member" | "instance";
  /** The last name before the `::` or `.`, or the name of the instance. */
  qualifier?: string;
  /** The declared type of the variable that `qualifier` names. */
  receiverType?: string;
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

/** All that is kept of a parsed file. Symbols are in source order, outer before inner. */
export interface Outline {
  symbols: CodeSymbol[];
  calls: Call[];
  imports: Import[];
}
