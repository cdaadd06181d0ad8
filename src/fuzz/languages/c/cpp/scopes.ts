import { type AstNode, children } from "../ast";
import { splitList } from "../outline";
import { qualify, scopeOf, simpleName, withoutTemplateArguments } from "./names";

/** Names of the standard library that code may use bare, after `using namespace std`. */
const STANDARD =
  /^(?:(?:basic_|w|u8|u16|u32)?string(?:_view)?|(?:basic_)?(?:i|o|io)?(?:string|f)?stream|vector|array|deque|list|span|(?:unordered_)?(?:multi)?(?:map|set)|pair|tuple|optional|variant|function|(?:unique|shared|weak)_ptr|filesystem|error_code|streamsize)(?:::|$)/;
const NAME = /(?<![\w:.]|->)(?:::)?[A-Za-z_]\w*(?:::[A-Za-z_]\w*)*/g;
const NAMED = /^(?:CXXRecord|Enum|EnumConstant|Typedef|TypeAlias|TypeAliasTemplate|Var|Function|CXXMethod)Decl$/;
const CHARACTER = /^(?:\w*char\w*|ch|elem\w*|byte\w*)$/i;

/** A declaration and where it stands. */
export interface Scoped {
  node: AstNode;
  /** Without template arguments and anonymous namespaces. */
  scope: string;
  isPublic: boolean;
  /** It is in an anonymous namespace. */
  isLocal: boolean;
  /** Its own, if it is a template. */
  templateParameters: AstNode[];
}

/** Lists the declarations in namespaces and classes, each before what it holds. Of a template, only the pattern is listed. */
export function flattenScopes(nodes: readonly AstNode[]): Scoped[] {
  const listed: Scoped[] = [];
  const scopesById = new Map<string | undefined, string>();
  const visit = (inner: readonly AstNode[], around: Omit<Scoped, "node" | "templateParameters">, isOpen = true) => {
    for (const outer of inner) {
      if (outer.kind === "AccessSpecDecl") isOpen = outer.access === "public";
      const isTemplate = /^(?:Class|Function|TypeAlias)TemplateDecl$/.test(outer.kind ?? "");
      const templateParameters = isTemplate
        ? (outer.inner?.filter(({ kind }) => /Template.*ParmDecl/.test(kind ?? "")) ?? [])
        : [];
      const node = isTemplate ? outer.inner?.[templateParameters.length] : outer;
      if (!node || node.isImplicit) continue;
      const scope = (node.parentDeclContextId && scopesById.get(node.parentDeclContextId)) || around.scope;
      const here = { ...around, scope, isPublic: around.isPublic && isOpen };
      listed.push({ ...here, node, templateParameters });
      if (!/^(?:Namespace|LinkageSpec|CXXRecord|Enum)Decl$/.test(node.kind ?? "")) continue;
      const inside = qualify(scope, node.name ?? "");
      scopesById.set(node.id, inside);
      const isLocal = around.isLocal || (node.kind === "NamespaceDecl" && !node.name);
      visit(node.inner ?? [], { ...here, scope: inside, isLocal }, node.tagUsed !== "class");
    }
  };
  visit(nodes, { scope: "", isPublic: true, isLocal: false });
  return listed;
}

/** An argument for a template parameter that has no default, going by its name. A `Handler` may be one of the code's own. */
export function guessArgument({ kind, name = "" }: AstNode, declarations: readonly Scoped[]): string {
  if (kind === "NonTypeTemplateParmDecl") return /size|^n$|max|cap|len/i.test(name) ? "64" : "0";
  if (CHARACTER.test(name)) return "char";
  if (/iter|It$|^it$|ptr/i.test(name)) return "const char *";
  if (/stream/i.test(name)) return /out|^os/i.test(name) ? "std::ostream" : "std::istream";
  if (/str|input|container|range|source|buffer|bytes|^text/i.test(name)) return "std::string";
  const fits = ({ node, isPublic, templateParameters }: Scoped) =>
    node.completeDefinition &&
    !node.definitionData?.isAbstract &&
    isPublic &&
    templateParameters.length === 0 &&
    name.length > 2 &&
    node.name?.toLowerCase().endsWith(name.toLowerCase());
  const own = declarations.filter(fits);
  const chosen = own.find(({ node }) => /default|basic|base/i.test(node.name ?? "")) ?? own[0];
  return chosen ? qualify(chosen.scope, chosen.node.name ?? "") : "int";
}

/** Rewrites text from inside a scope so that it means the same outside all scopes. `bindings` are template arguments. */
export type Speller = (text: string, scope: string, bindings?: ReadonlyMap<string, string>) => string;

/** Name look-up, as far as types and default arguments need it. Templates are taken with one set of arguments each. */
export function createSpeller(declarations: readonly Scoped[]): Speller {
  const names = new Set<string>();
  const bases = new Map<string, string[]>();
  const templates = new Map<string, { list: string; bindings: Map<string, string> }>();
  for (const { node, scope } of declarations) {
    if (!node.name || !NAMED.test(node.kind ?? "")) continue;
    names.add(qualify(scope, node.name));
    if (node.bases)
      bases.set(
        qualify(scope, node.name),
        node.bases.map(({ type }) => withoutTemplateArguments(type.qualType)),
      );
  }
  const bySimpleName = new Map<string, string[]>();
  for (const name of names) bySimpleName.set(simpleName(name), [...(bySimpleName.get(simpleName(name)) ?? []), name]);

  const lookUp = (name: string, scope: string): string | undefined => {
    const candidates = bySimpleName.get(simpleName(name))?.filter((full) => `::${full}`.endsWith(`::${name}`)) ?? [];
    for (let around = scope; candidates.length > 0; around = scopeOf(around)) {
      const within = [around, ...(bases.get(around) ?? [])].map((one) => `::${qualify(one, name)}`);
      const isThere = (full: string) =>
        `::${full}` === within[0] || within.slice(1).some((end) => `::${full}`.endsWith(end));
      // Inside a class, its own name is the class and not the constructor.
      const found = simpleName(around) === name && names.has(around) ? around : candidates.find(isThere);
      if (found) return found;
      if (around === "") break;
    }
    // A using-directive, an inline namespace or a plain enum may have brought it in.
    return STANDARD.test(name) || /^u?int\d+_t$|^size_t$/.test(name) ? undefined : candidates[0];
  };
  const instantiated = (name: string): string =>
    name && qualify(instantiated(scopeOf(name)), simpleName(name)) + (templates.get(name)?.list ?? "");

  const spell: Speller = (text, scope, bindings) =>
    text
      .replace(/\(anonymous namespace\)::|\b(?:typename|class) /g, "")
      .replace(NAME, (written, at: number, whole: string) => {
        const name = written.replace(/^::/, "");
        const [first = "", ...rest] = name.split("::");
        let bound = bindings?.get(first);
        for (let around = scope; around && !bound; around = scopeOf(around))
          bound = templates.get(around)?.bindings.get(first);
        if (bound) return [bound, ...rest].join("::");
        const found = first === "std" ? undefined : lookUp(name, scope);
        if (!found) return STANDARD.test(name) ? `std::${name}` : name;
        return whole[at + written.length] === "<"
          ? qualify(instantiated(scopeOf(found)), simpleName(found))
          : instantiated(found);
      });

  for (const { node, scope, templateParameters } of declarations) {
    if (node.kind !== "CXXRecordDecl" || !node.name || templateParameters.length === 0) continue;
    const used = usedArguments(node.name, declarations);
    const bindings = new Map<string, string>();
    const given: string[] = [];
    for (const [index, parameter] of templateParameters.entries()) {
      const stated = used?.list[index] && spell(used.list[index], used.scope);
      const fallback = parameter.defaultArg?.type?.qualType;
      const value = stated || (fallback ? spell(fallback, scope, bindings) : guessArgument(parameter, declarations));
      bindings.set(parameter.name ?? "", value);
      if (stated || !(parameter.defaultArg || parameter.isParameterPack)) given.push(value);
    }
    templates.set(qualify(scope, node.name), { list: `<${given.join(", ")}>`, bindings });
  }
  return spell;
}

/** The arguments with which the code itself names a class template, as in `typedef BasicReader<char> Reader`. */
function usedArguments(
  template: string,
  declarations: readonly Scoped[],
): { list: string[]; scope: string } | undefined {
  const isInClass = (scope: string) =>
    declarations.some(
      (other) => other.node.kind === "CXXRecordDecl" && qualify(other.scope, other.node.name ?? "") === scope,
    );
  const pattern = new RegExp(String.raw`^(?:\w+::)*${template}<(.*)>$`);
  for (const { node, scope, templateParameters } of declarations) {
    const list =
      isAlias(node) && templateParameters.length === 0 ? pattern.exec(node.type?.qualType ?? "")?.[1] : undefined;
    if (list !== undefined && !isInClass(scope)) return { list: splitList(list, { ofTypes: true }), scope };
  }
  return undefined;
}

function isAlias({ kind }: AstNode): boolean {
  return kind === "TypedefDecl" || kind === "TypeAliasDecl";
}

/** What each name of a type stands for. A class stands for `struct NAME` and an enum for `enum NAME`, which are their tags. */
export function typeNames(declarations: readonly Scoped[], spell: Speller, systemText: string): Map<string, string> {
  const types = new Map([
    ["std::streamsize", "long"],
    ["std::streamoff", "long"],
  ]);
  // The C library's typedefs start their lines, unlike those inside the C++ library's classes.
  for (const [, type = "", name = ""] of systemText.matchAll(/^(?:__extension__ )?typedef ([\w *]+?) *\b(\w+);/gm)) {
    types.set(name, type).set(`std::${name}`, type);
  }
  for (const { node, scope } of declarations) {
    if (!node.name) continue;
    const name = qualify(scope, node.name);
    if (node.kind === "CXXRecordDecl") types.set(name, `struct ${name}`);
    if (node.kind === "EnumDecl") types.set(name, `enum ${name}`);
    if (!isAlias(node) || !node.type) continue;
    const type = spell(node.type.qualType, scope);
    const isFromParameter = /^(?:ch|char_?t(?:ype)?)$/i.test(node.name) && node.type.qualType.startsWith("typename ");
    types.set(name, isFromParameter ? "char" : type);
  }
  return types;
}

/** The tag of a class or an enum. One with no name goes by that of its typedef. */
export function tagOf({ node, scope }: Scoped, declarations: readonly Scoped[]): string | undefined {
  const names = (other: AstNode) =>
    children(other, "ElaboratedType").some(({ ownedTagDecl }) => ownedTagDecl?.id === node.id);
  const name = node.name ?? declarations.find((other) => names(other.node))?.node.name;
  const keyword = node.kind === "EnumDecl" ? "enum" : "struct";
  return name && `${keyword} ${qualify(scope, name)}`;
}
