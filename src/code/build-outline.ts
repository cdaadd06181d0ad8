import { countUpTo } from "./bisect";
import type { Facts } from "./captures";
import type { Declaration, Definition, Language } from "./languages/language";
import { append } from "./multimap";
import type { Call, CodeSymbol, Member, Outline } from "./outline";

interface Nested extends Definition {
  parent?: Nested;
  scopes: string[];
  /** Its index among the symbols, unless it is only a scope. */
  symbol?: number;
}

/** Works out what encloses what, and turns offsets into lines. */
export function buildOutline(text: string, facts: Facts, language: Language): Outline {
  const lineStarts = [0];
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) lineStarts.push(at + 1);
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
      needs: definition.needs,
    });
  }

  const members: Member[] = [];
  for (const declaration of facts.declarations) {
    const { name, type, position } = declaration;
    const scope = scopeOf(declaration, enclosing(position));
    const symbol = symbols[scope?.symbol ?? -1];
    if (scope && isClass(scope)) members.push({ owner: scope.name, name, type });
    else if (symbol && name === undefined) symbol.returns = type;
  }

  const typeOf = variableTypes(facts.declarations, enclosing);
  const calls = facts.calls
    .sort((a, b) => a.position - b.position)
    .map(({ name, form, qualifier, holder, receiverType, position }): Call => {
      let caller = enclosing(position);
      while (caller && caller.symbol === undefined) caller = caller.parent;
      const call: Call = { name, form, qualifier, line: lineAt(position), caller: caller?.symbol };
      if (form !== "member") return call;
      const onSelf = holder === "self" || holder === "this";
      call.receiverType = receiverType ?? (holder === undefined || onSelf ? typeOf(qualifier, position) : undefined);
      if (holder !== undefined) call.holderType = typeOf(holder, position) ?? (onSelf ? "self" : "");
      return call;
    });
  return { symbols, calls, imports: facts.imports, members };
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

function isClass({ kind }: Nested): boolean {
  return kind === "class" || kind === "struct" || kind === "type" || kind === "scope";
}

/** Where a variable is known. What a constructor or `self.x` declares is how Python and TypeScript declare fields. */
function scopeOf({ onSelf, name }: Declaration, enclosing: Nested | undefined): Nested | undefined {
  return onSelf || (name && enclosing?.name === "constructor") ? enclosing?.parent : enclosing;
}

/** Looks up a variable's declared type: in the caller, then in the definitions around it. */
function variableTypes(
  declarations: Declaration[],
  enclosing: (position: number) => Nested | undefined,
): (name: string | undefined, position: number) => string | undefined {
  const declared = new Map<string, Declaration[]>();
  const keyOf = (scope: Nested | undefined, name: string) => `${scope?.nameStart} ${name}`;
  for (const variable of declarations) {
    if (variable.name)
      append(declared, keyOf(scopeOf(variable, enclosing(variable.position)), variable.name), variable);
  }

  return (name, position) => {
    if (!name) return undefined;
    for (let scope = enclosing(position); ; scope = scope.parent) {
      const found = declared.get(keyOf(scope, name));
      if (found) return (found.findLast((variable) => variable.position < position) ?? found[0])?.type;
      if (!scope) return undefined;
    }
  };
}
