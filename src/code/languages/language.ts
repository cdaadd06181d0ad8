import type { Import, SymbolKind } from "../outline";

/** A stretch of a file, in string offsets; `end` is exclusive. */
export interface Span {
  start: number;
  end: number;
}

/** A definition before its lines and enclosing scopes are worked out. */
export interface Definition extends Span {
  name: string;
  nameStart: number;
  /** `scope` only lends its name to what it holds, like Rust's `impl`. */
  kind: SymbolKind | "scope";
  /** Scopes that the definition names itself: `A::B::f`, or a Go receiver. */
  owners?: string[];
  fileLocal?: boolean;
  needs?: string[];
}

/** Code for the grammar to parse. Adding `offset` to a position in it gives the file's. */
export interface Fragment {
  code: string;
  offset: number;
  /** How much of its start is a head that holds no calls. */
  skip?: number;
  /** It need not be parsed until its calls are asked for. */
  definesNothing?: boolean;
}

/** A variable with its type or, with no name, a base of the class or the result of the function around it. */
export interface Declaration {
  name?: string;
  type: string;
  position: number;
  /** It is a field, though a method declares it: `self.x = …`. */
  onSelf?: boolean;
}

/** What a language works out ahead of its grammar. */
export interface Scan {
  definitions: Definition[];
  imports: Import[];
  fragments: Fragment[];
  declarations?: Declaration[];
  /** Calls that are written without parentheses, as some macros are. */
  bareCalls?(): { name: string; position: number }[];
  defines?: string[];
}

/** Everything that Faultline knows about one language. */
export interface Language {
  /** Calls resolve only within a family: C with C++, JavaScript with TypeScript. */
  family: string;
  extensions: string[];
  /** The grammar is `tree-sitter-<grammar>.wasm`. */
  grammar: string;
  /**
   * A tree-sitter query. Each pattern captures one of:
   * - `@definition.<kind>` with `@name`, and perhaps `@owner`
   * - `@call.<form>` on the called name, and perhaps `@qualifier`. Besides the forms of a `Call`, `path`
   *   is a whole dotted name and `token` a name among unparsed tokens.
   * - `@variable` with its `@type`, or with the `@maker` whose result it holds
   * - `@base`, of the class around it, or `@returns`, of the function around it
   * - `@import.from`, and perhaps `@import.name` and `@import.alias`
   */
  query: string;
  scopeSeparator: "." | "::";
  /** Whether `f()` inside a class may mean a method of that class. */
  implicitThis: boolean;
  /**
   * Where a bare name that this file neither defines nor imports may come from: any file (a linker
   * joins them), the same folder (a package), or nowhere.
   */
  bareNames: "workspace" | "folder" | "file";
  /** The kinds of symbol that a call can reach. */
  callable: SymbolKind[];
  /** Of the types that the workspace does not define, those that surely are a library's and no alias or parameter. */
  libraryTypes?: RegExp;
  /** The method that calling a class runs, where that is not named after the class. */
  initialiser?: string;
  /** Finds the calls that the grammar misreads. Its groups are `name` and perhaps `joint`. */
  callPattern?: RegExp;
  /** Finds definitions without the grammar: where a preprocessor would mislead that, or to save its time. */
  scan?: (text: string) => Scan;
}
