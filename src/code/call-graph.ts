import path from "node:path";
import { ClassTable } from "./class-table";
import type { Language } from "./languages/language";
import { type Mentions, mentioning } from "./mentions";
import { append } from "./multimap";
import type { Call, CodeSymbol } from "./outline";
import type { Located, Project, SourceFile } from "./project";
import { isSuper } from "./receiver";
import { importedName, type Resolution, resolveCall } from "./resolve";

/** A call, where it is written, and what it may reach. */
export interface Edge extends Resolution {
  call: Call;
  file: SourceFile;
  /** Absent for code at the top level of a file. */
  caller: CodeSymbol | undefined;
}

/** The calls between the given files, resolved when they are asked for. An answer holds once `takeNeeded` is empty. */
export class CallGraph implements Project {
  private readonly symbols = new Map<string, Located[]>();
  private readonly calls = new Map<string, { call: Call; file: SourceFile }[]>();
  private readonly filesByName = new Map<string, SourceFile[]>();
  private readonly included = new Map<SourceFile, Set<SourceFile>>();
  private readonly classes = new Map<string, ClassTable>();
  private readonly defined = new Set<string>();
  private readonly partial: SourceFile[];
  private readonly needed = new Set<string>();

  constructor(
    files: SourceFile[],
    private readonly buildFiles: Mentions[] = [],
  ) {
    this.partial = files.filter(({ partial }) => partial);
    for (const file of files) {
      for (const name of file.defines ?? []) this.defined.add(name);
      append(this.filesByName, path.basename(file.path), file);
      this.classesOf(file.language).add(file);
      for (const symbol of file.symbols) append(this.symbols, symbol.name, { file, symbol });
      for (const call of file.calls) append(this.calls, importedName(call, file), { call, file });
    }
  }

  needWhole({ partial, path }: SourceFile): void {
    if (partial) this.needed.add(path);
  }

  /** The files whose partial outlines fell short since this was last called. */
  takeNeeded(): string[] {
    const paths = [...this.needed];
    this.needed.clear();
    return paths;
  }

  mayDefine(name: string): boolean {
    return this.defined.has(name) || [name, `-D${name}`].some((word) => this.buildFiles.some(mentioning(word)));
  }

  /** The name of every definition. */
  names(): string[] {
    return [...this.symbols.keys()];
  }

  named(name: string): Located[] {
    return this.symbols.get(name) ?? [];
  }

  classesOf({ family }: Language): ClassTable {
    const table = this.classes.get(family) ?? new ClassTable();
    this.classes.set(family, table);
    return table;
  }

  /** For a class, the `__init__` or `constructor` that calling it runs. Anything else runs itself. */
  entryOf(found: Located): Located {
    const { file, symbol } = found;
    const { initialiser, scopeSeparator } = file.language;
    if (symbol.kind !== "class" || !initialiser) return found;
    const name = symbol.qualifiedName + scopeSeparator + initialiser;
    return { file, symbol: file.symbols.find(({ qualifiedName }) => qualifiedName === name) ?? symbol };
  }

  /** What a symbol calls or instantiates, in source order. */
  callees({ file, symbol }: Located): Edge[] {
    this.needWhole(file);
    const index = file.symbols.indexOf(symbol);
    return file.calls.filter(({ caller }) => caller === index).map((call) => this.edge(call, file));
  }

  /** The calls and instances that may reach a symbol. A call of a method that it overrides is a match by name. */
  callers({ file, symbol }: Located): Edge[] {
    const owner = symbol.kind === "method" ? (symbol.scopes.at(-1) ?? "") : "";
    const isInitialiser = symbol.name === file.language.initialiser;
    const bases = isInitialiser ? [] : this.classesOf(file.language).lineage(owner).slice(1);
    const names = isInitialiser && owner ? [symbol.name, owner] : [symbol.name];
    const edges = names.flatMap((name) => this.callsNamed(name, file.language.family));
    return edges.flatMap((edge) => {
      if ([...edge.targets, ...(edge.switchedOff ?? [])].some((target) => target.symbol === symbol)) return edge;
      const mayDispatch = edge.call.form !== "scoped" && !isSuper(edge);
      const isOverridden = edge.targets.some((target) => bases.includes(target.symbol.scopes.at(-1) ?? ""));
      return mayDispatch && isOverridden ? { ...edge, byName: true } : [];
    });
  }

  /** Every call of a name, whether or not the workspace defines it. */
  callsNamed(name: string, family?: string): Edge[] {
    const hasName = mentioning(name);
    for (const file of this.partial) {
      if ((!family || file.language.family === family) && hasName(file.mentions)) this.needWhole(file);
    }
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
    const { targets, ...rest } = resolveCall(call, file, this);
    return { call, file, caller, targets: targets.map((target) => this.entryOf(target)), ...rest };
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
