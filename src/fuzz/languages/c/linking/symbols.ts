import type { Unit } from "../compile";
import { plainName } from "../cpp/names";
import { type Project, runTool } from "../project";

const OUTPUT_LIMIT = 256 * 1024 * 1024;
const OF_A_CLASS = /^(?:vtable|VTT|typeinfo(?: name)?) for /;
/** The C and C++ libraries, the compiler's own support and the sanitizers. */
const OF_THE_SYSTEM = /^(?:_[_A-Z]|std::|operator (?:new|delete)|mem[a-z]+$|faultline_|LLVMFuzzer)/;

/** A name that an object needs from another. */
export interface LinkSymbol {
  /** As the linker has it. */
  name: string;
  demangled: string;
  /** As the source has it, without parameters. For a class's tables, the class. */
  plain: string;
  /** Only a mangled name tells. */
  kind: "function" | "class" | "unknown";
}

interface SymbolTable {
  defined: Set<string>;
  needed: LinkSymbol[];
}

const tables = new WeakMap<Unit, Promise<SymbolTable>>();

async function listSymbols(project: Project, { object }: Unit, flags: readonly string[]) {
  const { stdout } = await runTool(project, project.clang.nm, ["--no-sort", ...flags, object], {
    outputLimit: OUTPUT_LIMIT,
  });
  return parseSymbols(stdout);
}

export function parseSymbols(listing: string): { type: string; name: string }[] {
  return [...listing.matchAll(/^[\da-f ]+ (\w) (.+)$/gm)].map(([, type = "", name = ""]) => ({ type, name }));
}

async function readTable(project: Project, unit: Unit): Promise<SymbolTable> {
  const [all, readable] = await Promise.all([
    listSymbols(project, unit, []),
    unit.dialect === "c" ? undefined : listSymbols(project, unit, ["--demangle"]),
  ]);
  const symbols = all.map(({ type, name: written }, index) => {
    const name = process.platform === "darwin" ? written.slice(1) : written;
    return { type, name, demangled: (name.startsWith("_Z") && readable?.[index]?.name) || name };
  });
  const needed = symbols
    .filter(({ type }) => type === "U")
    .map(({ name, demangled }): LinkSymbol => {
      const kind = OF_A_CLASS.test(demangled) ? "class" : demangled.includes("(") ? "function" : "unknown";
      return { name, demangled, kind, plain: plainName(demangled.replace(OF_A_CLASS, "")) };
    });
  return { defined: new Set(symbols.filter(({ type }) => /[A-TV-Zu]/.test(type)).map(({ name }) => name)), needed };
}

export function symbolTable(project: Project, unit: Unit): Promise<SymbolTable> {
  const table = tables.get(unit) ?? readTable(project, unit);
  tables.set(unit, table);
  return table;
}

/** What the units need and none of them defines, each with whether a system header may be what promises it. */
export async function unresolved(
  project: Project,
  units: readonly Unit[],
): Promise<(LinkSymbol & { isSystems: boolean })[]> {
  const all = await Promise.all(units.map((unit) => symbolTable(project, unit)));
  const open = new Map<string, LinkSymbol & { isSystems: boolean }>();
  for (const [index, { needed }] of all.entries()) {
    for (const symbol of needed) {
      if (open.has(symbol.name) || all.some(({ defined }) => defined.has(symbol.name))) continue;
      const isInSystemHeader = () =>
        new RegExp(String.raw`\b${symbol.name}\b`).test(units[index]?.source.systemText ?? "");
      const isSystems = OF_THE_SYSTEM.test(symbol.plain) || (symbol.name === symbol.demangled && isInSystemHeader());
      open.set(symbol.name, { ...symbol, isSystems });
    }
  }
  return [...open.values()];
}
