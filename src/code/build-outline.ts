import type { CallAt, Facts, Variable } from "./captures";
import type { Definition, Language } from "./languages/language";
import type { Call, CodeSymbol, Outline } from "./outline";

interface Nested extends Definition {
  parent?: Nested;
  scopes: string[];
  /** Its index among the symbols, unless it is only a scope. */
  symbol?: number;
}

/** Works out what encloses what, and turns offsets into lines. */
export function buildOutline(text: string, facts: Facts, language: Language): Outline {
  const lineStarts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
  const lineAt = (offset: number) => countUpTo(lineStarts, offset);
  const nested = nest(facts.definitions);
  const starts = nested.map(({ start }) => start);
  const enclosing = (position: number) => around(nested[countUpTo(starts, position) - 1], position);
  const namespaces = new Set(nested.filter(({ kind }) => kind === "namespace").map(({ name }) => name));

  const symbols: CodeSymbol[] = [];
  for (const definition of nested) {
    const { name, kind, scopes, nameStart } = definition;
    if (kind === "scope") continue;
    definition.symbol = symbols.length;
    symbols.push({
      name,
      qualifiedName: [...scopes, name].join(language.scopeSeparator),
      scopes,
      kind: kind === "function" && isMember(definition, namespaces) ? "method" : kind,
      line: lineAt(definition.start),
      endLine: lineAt(definition.end - 1),
      nameLine: lineAt(nameStart),
      nameColumn: nameStart - (lineStarts[lineAt(nameStart) - 1] ?? 0) + 1,
      fileLocal: definition.fileLocal ?? false,
    });
  }

  const typeOf = variableTypes(facts.variables, enclosing);
  const calls = facts.calls
    .sort((a, b) => a.position - b.position)
    .map((call): Call => {
      const { position, ...written } = call;
      let caller = enclosing(position);
      while (caller && caller.symbol === undefined) caller = caller.parent;
      return { ...written, receiverType: typeOf(call), line: lineAt(position), caller: caller?.symbol };
    });
  return { symbols, calls, imports: facts.imports };
}

function nest(definitions: Definition[]): Nested[] {
  const nested: Nested[] = [];
  const named = new Set<number>();
  for (const definition of definitions.sort((a, b) => a.start - b.start || b.end - a.end)) {
    // Some definitions match twice, such as one with its decorators and without. The wider comes first.
    const previous = nested.at(-1);
    if (named.has(definition.nameStart) || (previous?.start === definition.start && previous.name === definition.name))
      continue;
    named.add(definition.nameStart);
    const parent = around(previous, definition.start);
    const outer = parent && definition.kind !== "macro" ? [...parent.scopes, parent.name] : [];
    nested.push({ ...definition, parent, scopes: [...outer, ...(definition.owners ?? [])] });
  }
  return nested;
}

/** The innermost of `definition` and its parents that has not ended by `position`. */
function around(definition: Nested | undefined, position: number): Nested | undefined {
  let current = definition;
  while (current && current.end <= position) current = current.parent;
  return current;
}

function isMember({ owners, parent }: Nested, namespaces: Set<string>): boolean {
  const owner = owners?.at(-1);
  if (owner) return !namespaces.has(owner);
  return parent?.kind === "class" || parent?.kind === "struct" || parent?.kind === "scope";
}

/** Looks up a receiver's declared type: in the caller, then in the definitions around it. */
function variableTypes(
  variables: Variable[],
  enclosing: (position: number) => Nested | undefined,
): (call: CallAt) => string | undefined {
  const declared = new Map<string, Variable[]>();
  const keyOf = (scope: Nested | undefined, name: string | undefined) => `${scope?.nameStart} ${name}`;
  for (const variable of variables) {
    const scope = enclosing(variable.position);
    // What a constructor declares is how Python and TypeScript declare fields.
    const isField = scope?.name === "__init__" || scope?.name === "constructor";
    const key = keyOf(isField ? scope.parent : scope, variable.name);
    declared.set(key, [...(declared.get(key) ?? []), variable]);
  }

  return ({ form, qualifier, position }) => {
    if (form !== "member") return undefined;
    for (let scope = enclosing(position); ; scope = scope.parent) {
      const found = declared.get(keyOf(scope, qualifier));
      if (found) return (found.findLast((variable) => variable.position < position) ?? found[0])?.type;
      if (!scope) return undefined;
    }
  };
}

/** How many of the ascending `values` are at most `limit`. */
function countUpTo(values: number[], limit: number): number {
  let low = 0;
  let high = values.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((values[middle] ?? limit) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
