// Decides which definitions a call may mean, from scopes, imports and declared types. There is no
// type checker here, so what cannot be decided is returned as a match by name.
import path from "node:path";
import type { Call, CodeSymbol, Import, SymbolKind } from "./outline";
import type { Located, Project, Site, SourceFile } from "./project";
import { enclosingClasses, receiverOf } from "./receiver";

export interface Resolution {
  targets: Located[];
  /** Only the name ties the call to these targets. */
  byName: boolean;
  /** Other definitions of a macro, for a switch that nothing in the workspace turns on. */
  switchedOff?: Located[];
}

const UNRESOLVED: Resolution = { targets: [], byName: false };

/** The name that a call has in the file that defines it. */
export function importedName(call: Call, file: SourceFile): string {
  return (call.form === "plain" && importOf(call.name, file)?.name) || call.name;
}

/** The definitions that `call`, written in `file`, may reach. */
export function resolveCall(call: Call, file: SourceFile, project: Project): Resolution {
  const kinds = call.form === "instance" ? ["module"] : file.language.callable;
  const candidates = project
    .named(importedName(call, file))
    .filter((found) => found.file.language.family === file.language.family && kinds.includes(found.symbol.kind))
    .filter((found) => !found.symbol.fileLocal || project.includedBy(file).has(found.file));
  if (candidates.length === 0) return UNRESOLVED;

  const caller = call.caller === undefined ? undefined : file.symbols[call.caller];
  const site = { call, file, caller, project };
  const macros = candidates.filter(({ symbol }) => symbol.kind === "macro" && symbol.fileLocal);
  const others = preferConstructors(candidates.filter((found) => !macros.includes(found)));
  if (call.form === "member" || call.form === "scoped") return resolveQualifiedName(site, others);
  const isOff = ({ symbol }: Located) => symbol.needs?.some((name) => !project.mayDefine(name));
  const switchedOff = macros.filter(
    (found) => isOff(found) && macros.some((other) => other.file === found.file && !isOff(other)),
  );
  const inUse = macros.filter((found) => !switchedOff.includes(found));
  return { ...withMacros(site, resolveBareName(site, others), inUse), switchedOff };
}

/**
 * A C macro may share its name with a function, and be defined only in some builds, as
 * `#define deflate z_deflate` is. Then the function counts, and the macro too if it leads anywhere.
 */
function withMacros({ file, caller, project }: Site, functions: Resolution, all: Located[]): Resolution {
  const macros = all.filter(({ symbol }) => symbol !== caller);
  if (macros.length === 0) return functions;
  const own = macros.filter((found) => found.file === file);
  const shadowed = own.length > 0 && functions.targets.every((found) => found.file !== file);
  if (shadowed || functions.targets.length === 0) return certain(own.length > 0 ? own : macros);

  for (const macro of macros) project.needWhole(macro.file);
  const leadsOn = ({ file: { calls, symbols }, symbol }: Located) =>
    calls.some(
      (call) =>
        symbols[call.caller ?? -1] === symbol && call.name !== symbol.name && project.named(call.name).length > 0,
    );
  return { ...functions, targets: [...functions.targets, ...macros.filter(leadsOn)] };
}

function resolveBareName(site: Site, candidates: Located[]): Resolution {
  const { call, file, project } = site;
  const { bareNames, implicitThis } = file.language;
  const reachable = candidates.filter(({ symbol }) => implicitThis || symbol.kind !== "method");
  const nearby = reachable.filter((found) => found.file === file || bareNames === "workspace");
  const inScope = innermost(nearby, site.caller);
  const here = inScope.filter((found) => found.file === file);
  if (here.length > 0) return certain(here);

  const lineage = implicitThis
    ? enclosingClasses(site).flatMap((name) => project.classesOf(file.language).lineage(name))
    : [];
  const inherited = definedIn(
    lineage,
    candidates.filter(({ symbol }) => symbol.kind === "method" && !isConstructor(symbol)),
    file,
  );
  if (inherited) return certain(inherited);

  const imported = importOf(call.name, file);
  const free = candidates.filter(({ symbol }) => symbol.kind !== "method" || isConstructor(symbol));
  if (imported) {
    const named = reachable.filter((found) => isIn(found, imported.from, file));
    if (named.length > 0) return certain(named);
    // A package may pass on a name that one of its files defines.
    return byName(free.filter((found) => scopesOf(found.symbol).length === 0 && found.file !== file));
  }

  const wildcards = file.imports.filter(({ alias }) => alias === "*");
  const visible = [
    inScope.filter((found) => project.includedBy(file).has(found.file)),
    inScope,
    bareNames === "folder" ? free.filter((found) => path.dirname(found.file.path) === path.dirname(file.path)) : [],
    reachable.filter((found) => wildcards.some(({ from }) => isIn(found, from, file))),
  ].find((group) => group.length > 0);
  if (visible) return certain(visible);

  // An inherited method, or a name that `using namespace` or a script tag brought in.
  if (implicitThis) return byName(site.caller?.kind === "method" ? candidates : free);
  return file.imports.length === 0 && file.language.family === "javascript" ? byName(free) : UNRESOLVED;
}

function resolveQualifiedName(site: Site, candidates: Located[]): Resolution {
  const { call, file, project } = site;
  const { qualifier = "" } = call;
  const table = project.classesOf(file.language);
  const receiver = receiverOf(site);
  const classes = receiver?.classes ?? table.lineage(importOf(qualifier, file)?.name ?? qualifier);
  const owned = definedIn(classes, call.form === "member" ? withoutHiddenClasses(candidates, site) : candidates, file);
  if (owned) return certain(owned);
  if (receiver?.foreign) return UNRESOLVED;

  // A task of a module or an interface is called through an instance, as a method is.
  const methods = candidates.filter(
    ({ symbol }) => symbol.kind === "method" || hasKind(symbol.scopes.at(-1), "module", site),
  );
  if (receiver) {
    // The class only declares the method, or leaves it to those that derive from it.
    const derived = methods.filter(({ symbol }) =>
      table.lineage(symbol.scopes.at(-1) ?? "").includes(classes[0] ?? ""),
    );
    return byName(derived.length > 0 ? derived : methods);
  }

  const free = candidates.filter(({ symbol }) => scopesOf(symbol).length === 0);
  const imported = importOf(qualifier, file);
  if (imported || call.form === "scoped") {
    const from = imported?.name ? `${imported.from}/${imported.name}` : (imported?.from ?? qualifier);
    const inModule = free.filter((found) => isIn(found, from, file));
    if (inModule.length > 0 && file.language.family !== "c") return certain(inModule);
    // With no such class or module in the workspace (`std::move`, `os.open`), the target is outside.
    const holdsQualifier = (found: Located) => found.file.path.split(/[/.]/).includes(qualifier);
    if (project.named(qualifier).length === 0) return byName(candidates.filter(holdsQualifier));
  }
  return byName(methods);
}

/** From outside `List` and its file, a type named `Iterator` is more likely another than `List::Iterator`. */
function withoutHiddenClasses(candidates: Located[], site: Site): Located[] {
  return candidates.filter(({ file, symbol }) => {
    const outer = symbol.scopes.at(-2);
    return file === site.file || !hasKind(outer, "class", site) || site.caller?.scopes.includes(outer ?? "");
  });
}

function hasKind(name: string | undefined, kind: SymbolKind, { project }: Site): boolean {
  return name !== undefined && project.named(name).some(({ symbol }) => symbol.kind === kind);
}

/** The candidates in the first of some classes or namespaces that has any. Of several with its name, the nearest. */
function definedIn(owners: string[], candidates: Located[], file: SourceFile): Located[] | undefined {
  for (const owner of owners) {
    const owned = candidates.filter(
      ({ symbol }) => scopesOf(symbol).at(-1) === owner || symbol.scopes.at(-1) === owner,
    );
    const closest = [
      owned.filter((found) => found.file === file),
      owned.filter((found) => path.dirname(found.file.path) === path.dirname(file.path)),
      owned,
    ].find((group) => group.length > 0);
    if (closest) return closest;
  }
  return undefined;
}

/** `Point(1, 2)` means the constructor where one is written, and else the class. */
function preferConstructors(candidates: Located[]): Located[] {
  const constructed = new Set(
    candidates.filter(({ symbol }) => isConstructor(symbol)).map(({ symbol }) => symbol.scopes.join()),
  );
  return candidates.filter(({ symbol }) => !constructed.has([...symbol.scopes, symbol.name].join()));
}

function isConstructor({ name, scopes }: CodeSymbol): boolean {
  return scopes.at(-1) === name;
}

/** The scopes in which a symbol's bare name is known. A constructor is known where its class is. */
function scopesOf(symbol: CodeSymbol): string[] {
  return isConstructor(symbol) ? symbol.scopes.slice(0, -1) : symbol.scopes;
}

/** Of the candidates whose scope encloses the caller, those in the deepest scope. */
function innermost(candidates: Located[], caller: CodeSymbol | undefined): Located[] {
  const around = caller ? [...caller.scopes, caller.name] : [];
  const visible = candidates.filter(({ symbol }) => scopesOf(symbol).every((scope, index) => around[index] === scope));
  const deepest = visible.reduce((depth, { symbol }) => Math.max(depth, scopesOf(symbol).length), 0);
  return visible.filter(({ symbol }) => scopesOf(symbol).length === deepest);
}

function importOf(name: string, file: SourceFile): Import | undefined {
  return file.imports.find(({ alias }) => alias === name);
}

/** Whether a definition is in the module that an import in `importer` names. */
function isIn({ file }: Located, from: string, importer: SourceFile): boolean {
  const stem = withoutExtension(file.path);
  const folder = path.posix.dirname(file.path);
  if (/^\.\.?(\/|$)/.test(from) && importer.language.family === "javascript") {
    const target = path.posix.join(path.posix.dirname(importer.path), from).replace(/\.[cm]?[jt]sx?$/, "");
    return stem === target || stem === path.posix.join(target, "index");
  }
  const wanted = from.split(/[./:]+/).filter((part) => !["", "crate", "super", "self"].includes(part));
  if (wanted.length === 0) return file === importer;
  const isFolderModule = /(^|\/)(__init__|index|mod|lib)$/.test(stem) || file.language.bareNames === "folder";
  return [stem, ...(isFolderModule ? [folder] : [])].some((module) => endsAlike(module.split("/"), wanted));
}

/** Whether the shorter of two paths is the end of the longer. */
function endsAlike(a: string[], b: string[]): boolean {
  const length = Math.min(a.length, b.length);
  return a.slice(-length).join() === b.slice(-length).join();
}

function withoutExtension(file: string): string {
  return file.slice(0, file.length - path.extname(file).length);
}

/** Several definitions in one file are overloads or `#if` variants; in several, nothing tells which. */
function certain(targets: Located[]): Resolution {
  return { targets, byName: targets.some(({ file }) => file !== targets[0]?.file) };
}

function byName(targets: Located[]): Resolution {
  return { targets, byName: targets.length > 0 };
}
