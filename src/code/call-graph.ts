import path from "node:path";
import type { Call, CodeSymbol } from "./outline";
import { importedName, type Located, type Project, type Resolution, resolveCall, type SourceFile } from "./resolve";

/** A call, where it is written, and what it may reach. */
export interface Edge extends Resolution {
  call: Call;
  file: SourceFile;
  /** Absent for code at the top level of a file. */
  caller: CodeSymbol | undefined;
}

/** The calls between the given files, resolved when they are asked for. */
export class CallGraph implements Project {
  private readonly symbols = new Map<string, Located[]>();
  private readonly calls = new Map<string, { call: Call; file: SourceFile }[]>();
  private readonly filesByName = new Map<string, SourceFile[]>();
  private readonly included = new Map<SourceFile, Set<SourceFile>>();

  constructor(files: SourceFile[]) {
    for (const file of files) {
      append(this.filesByName, path.basename(file.path), file);
      for (const symbol of file.symbols) append(this.symbols, symbol.name, { file, symbol });
      for (const call of file.calls) append(this.calls, importedName(call, file), { call, file });
    }
  }

  /** The name of every definition. */
  names(): string[] {
    return [...this.symbols.keys()];
  }

  named(name: string): Located[] {
    return this.symbols.get(name) ?? [];
  }

  /** What a symbol calls or instantiates, in source order. */
  callees({ file, symbol }: Located): Edge[] {
    const index = file.symbols.indexOf(symbol);
    return file.calls.filter(({ caller }) => caller === index).map((call) => this.edge(call, file));
  }

  /** The calls and instances that may reach a symbol. */
  callers({ symbol }: Located): Edge[] {
    return this.callsNamed(symbol.name).filter(({ targets }) => targets.some((target) => target.symbol === symbol));
  }

  /** Every call of a name, whether or not the workspace defines it. */
  callsNamed(name: string): Edge[] {
    return (this.calls.get(name) ?? []).map(({ call, file }) => this.edge(call, file));
  }

  includedBy(file: SourceFile): Set<SourceFile> {
    const known = this.included.get(file);
    if (known) return known;
    const reached = new Set([file]);
    // A set's iterator also visits what is added on the way.
    for (const current of reached) {
      for (const { from, alias } of current.imports) {
        if (alias === undefined) for (const header of this.findIncluded(from, current)) reached.add(header);
      }
    }
    this.included.set(file, reached);
    return reached;
  }

  private edge(call: Call, file: SourceFile): Edge {
    const caller = call.caller === undefined ? undefined : file.symbols[call.caller];
    return { call, file, caller, ...resolveCall(call, file, this) };
  }

  /** The file beside the includer; failing that, any that an include path could lead to. */
  private findIncluded(from: string, includer: SourceFile): SourceFile[] {
    const sameName = this.filesByName.get(path.basename(from)) ?? [];
    const beside = path.posix.join(path.posix.dirname(includer.path), from);
    const exact = sameName.filter((file) => file.path === beside);
    const ending = `/${from.replace(/^(\.\.?\/)+/, "")}`;
    return exact.length > 0 ? exact : sameName.filter((file) => `/${file.path}`.endsWith(ending));
  }
}

function append<Value>(map: Map<string, Value[]>, key: string, value: Value): void {
  const values = map.get(key);
  if (values) values.push(value);
  else map.set(key, [value]);
}
