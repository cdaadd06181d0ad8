import type { MappedSymbol } from "../../code/call-map";
import { append } from "../../code/multimap";
import type { LineRange } from "../../run/campaign/changes";
import { exposureOf, parametersIn } from "./exposure";
import type { CodeNode } from "./ranking";

const HEAD_LINES = 24;
const LEVELS_BELOW = 2;
const HIDDEN_SCOPE = /^(?:details?|internal|impl|_\w*|\w+_(?:detail|internal|impl))$/;
const NOT_CODE = /^\s*(?:$|\/\/|\/\*|\*(?:\s|\/|$)|#(?!\s*(?:define|undef|include|if|el|endif|pragma)))/;

/** What is known of one file that targets may come from, or that has changed. */
export interface SurveyedFile {
  lines: string[];
  isInScope: boolean;
  /** Where given, only functions of these names can be targets. */
  only?: ReadonlySet<string>;
  changes: LineRange[];
}

type Files = ReadonlyMap<string, SurveyedFile>;
interface Placed extends MappedSymbol {
  at: number;
  /** Something calls it by name. */
  isCalled: boolean;
  callers: Placed[];
  /** What it and the few levels below it call that the workspace does not define. */
  calledBelow: string[];
}

function isAround(outer: MappedSymbol, inner: MappedSymbol): boolean {
  const isLarger = outer.line < inner.line || outer.endLine > inner.endLine;
  return isLarger && outer.kind !== "macro" && outer.line <= inner.line && inner.endLine <= outer.endLine;
}

/** A function that nothing calls may be a callback. Those in its file that name it, or hold it, then stand as its callers. */
function addCallbacks(own: readonly Placed[], lines: readonly string[]): void {
  const uncalled = new Map(own.filter(({ isCalled }) => !isCalled).map((symbol) => [symbol.name, symbol]));
  for (const user of own) {
    const body = lines.slice(user.line - 1, user.endLine).filter((line) => !NOT_CODE.test(line));
    const named = (body.join("\n").match(/[\w$]+/g) ?? []).flatMap((word) => uncalled.get(word) ?? []);
    const callbacks = named.filter((found) => found !== user && (found.fileLocal || isAround(user, found)));
    user.calls = [...new Set([...user.calls, ...callbacks.map(({ at }) => at)])];
  }
}

function touches({ first, last }: LineRange, { line, endLine }: MappedSymbol): boolean {
  return first <= endLine && last >= line;
}

/** Whether a change is to more than a comment, and to none of these definitions: a table, a type or a constant. */
function changesTopLevel({ lines, changes }: SurveyedFile, own: readonly MappedSymbol[]): boolean {
  const isOutside = (range: LineRange) => !own.some((symbol) => touches(range, symbol));
  return changes.some(
    (range) =>
      (range.last < range.first && isOutside(range)) ||
      lines
        .slice(range.first - 1, range.last)
        .some(
          (text, offset) =>
            !NOT_CODE.test(text) && isOutside({ first: range.first + offset, last: range.first + offset }),
        ),
  );
}

/** The files with such a change, and those that include or import them. */
function filesNearChanges(files: Files, byFile: ReadonlyMap<string, Placed[]>): Set<string> {
  const near = new Set(
    [...files].filter(([path, file]) => changesTopLevel(file, byFile.get(path) ?? [])).map(([path]) => path),
  );
  if (near.size === 0) return near;
  const imports = [...files].map(([path, { lines }]) => {
    const importing = lines.filter((line) => /^\s*(?:#\s*include|import|from)\b|\brequire\(|\bfrom\s+["']/.test(line));
    return [path, new Set(importing.join("\n").match(/[\w-]+/g))] as const;
  });
  // A set's iterator also visits what is added on the way. Only a header passes on what it includes.
  const imported = new Set([...near].filter((path) => !/\.c(?:c|pp|xx)?$/i.test(path)));
  for (const path of near) {
    if (!imported.has(path) && !/\.(?:h\w*|in[cl]|[it]pp|tcc)$/i.test(path)) continue;
    const stem = /([\w-]+)[^/]*$/.exec(path)?.[1] ?? "";
    for (const [user, words] of imports) if (words.has(stem)) near.add(user);
  }
  return near;
}

/** The text of a definition from the start of its name's line, far enough to hold its parameters. */
function headOf({ nameLine, endLine }: MappedSymbol, lines: readonly string[]): string {
  return lines.slice(nameLine - 1, Math.min(endLine, nameLine + HEAD_LINES)).join("\n");
}

/** A class that a C++ source file declares is known to no other file. */
function isOfLocalClass({ path, kind, scopes }: MappedSymbol, lines: readonly string[]): boolean {
  if (kind !== "method" || !/\.c(?:c|pp|xx|\+\+)$/i.test(path)) return false;
  return lines.some((line) => /^(?:class|struct)\s+(\w+)(?![\w\s]*;)/.exec(line)?.[1] === scopes.at(-1));
}

function isInternal(symbol: MappedSymbol, own: readonly MappedSymbol[], lines: readonly string[]): boolean {
  return (
    symbol.fileLocal ||
    isOfLocalClass(symbol, lines) ||
    /^[_#]/.test(symbol.name) ||
    /\b(?:private|protected)\s/.test(headOf(symbol, lines).slice(0, symbol.nameColumn)) ||
    symbol.scopes.some((scope) => HIDDEN_SCOPE.test(scope)) ||
    (symbol.scopes.length > 0 && own.some((outer) => isAround(outer, symbol)))
  );
}

function describe(symbol: Placed, file: SurveyedFile | undefined, own: readonly Placed[]) {
  const { path, name, kind, qualifiedName, callers, calledBelow } = symbol;
  const { lines = [], changes = [], isInScope = false, only } = file ?? {};
  const parametersOf = (each: Placed) => parametersIn(headOf(each, lines).slice(each.nameColumn - 1));
  const parameters = parametersOf(symbol);
  const versions = own.filter(
    (other) =>
      other.qualifiedName === qualifiedName && other.kind === kind && `${parametersOf(other)}` === `${parameters}`,
  );
  const isLocal = callers.length > 0 && callers.every((caller) => caller.path === path);
  const visibility = isInternal(symbol, own, lines) ? "internal" : isLocal ? "local" : "public";
  // With no caller, it is dead or is called from a table, with whatever that table's user has set up.
  const isOrphan =
    visibility === "internal" && callers.length === 0 && own.some((other) => !other.fileLocal && other.name !== "main");
  const isFunction = kind === "function" || kind === "method";
  const isStub = /^\s*@(?:\w+\.)?(?:overload|abstractmethod)\b/.test(lines[symbol.line - 1] ?? "");
  const isCallback = callers.length > 0 && !symbol.isCalled;
  const isConstructor = name === symbol.scopes.at(-1);
  const isWanted = only ? only.has(name) && !symbol.fileLocal : isInScope;
  const isTarget =
    isWanted && isFunction && versions[0] === symbol && !(isOrphan || isCallback || isStub || isConstructor);
  const calledBeside = callers.flatMap(({ unresolved }) => unresolved);
  const node: CodeNode = {
    site: { file: path, line: symbol.nameLine, function: qualifiedName },
    isRedefined: versions.length > 1,
    lines: isFunction ? symbol.endLine - symbol.line + 1 : 1,
    calls: versions[0] === symbol ? [...symbol.calls, ...versions.slice(1).map(({ at }) => at)] : symbol.calls,
    exposure: isTarget ? exposureOf({ name, parameters, isMethod: kind === "method", calledBeside, calledBelow }) : 0,
    visibility,
    isInScope,
    ...(changes.some((range) => touches(range, symbol)) && { change: "within" }),
  };
  return { node, isOrphan };
}

/** What the ranking needs to know of each symbol in a call map, in the same order. */
export function survey(map: readonly MappedSymbol[], files: Files): CodeNode[] {
  const called = new Set(map.flatMap(({ calls }, at) => calls.filter((callee) => callee !== at)));
  let below = map.map(({ unresolved }) => unresolved);
  for (let level = 0; level < LEVELS_BELOW; level++) {
    const known = below;
    below = map.map(({ unresolved, calls }) => [
      ...new Set([...unresolved, ...calls.flatMap((at) => known[at] ?? [])]),
    ]);
  }
  const symbols = map.map(
    (symbol, at): Placed => ({ ...symbol, at, isCalled: called.has(at), callers: [], calledBelow: below[at] ?? [] }),
  );
  const byFile = new Map<string, Placed[]>();
  for (const symbol of symbols) append(byFile, symbol.path, symbol);
  for (const [path, own] of byFile) addCallbacks(own, files.get(path)?.lines ?? []);
  for (const caller of symbols) for (const at of caller.calls) if (at !== caller.at) symbols[at]?.callers.push(caller);

  const described = symbols.map((symbol) => describe(symbol, files.get(symbol.path), byFile.get(symbol.path) ?? []));
  const near = filesNearChanges(files, byFile);
  for (const { node, isOrphan } of described) if (isOrphan && node.change) near.add(node.site.file);
  return described.map(({ node }) => (!node.change && near.has(node.site.file) ? { ...node, change: "nearby" } : node));
}
