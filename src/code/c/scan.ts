// Finds C and C++ definitions from brackets and names alone. A grammar cannot: it has no way to know
// that `ZEXPORT`, `CJSON_PUBLIC(int)` or `NS_BEGIN` are macros, and loses whole functions over them.
import type { Declaration, Fragment, Scan, Span } from "../languages/language";
import { typeName } from "../type-names";
import { type FunctionHead, looksLikeMacro, readFunctionHead, readOldStyleHead } from "./function-head";
import { type Macro, preprocess } from "./preprocess";
import { foldTemplates, isWord, type Token, tokenize } from "./tokens";

interface Scope {
  code: string;
  scan: Scan & { declarations: Declaration[] };
  inClass: boolean;
  /** Inside a namespace with no name. */
  fileLocal: boolean;
}

const TYPE_KEYWORDS = new Set(["class", "struct", "union", "enum"]);
const ACCESS_LABEL = /^(public|protected|private|signals|slots|Q_SIGNALS|Q_SLOTS)$/;
const NO_FIELD = /^(friend|using|typedef|class|template)$/;
const STATIC = /^(static|STATIC|local)$/;
const LOCAL_CLASS = /\b(?:struct|class|union)\b[^;(){}=]{0,400}\{/;
const MOST_OLD_STYLE_PARAMETERS = 40;

/** The definitions and includes of a C or C++ file, and each body as a fragment for the grammar. */
export function scanC(text: string): Scan {
  const { code, macros, includes } = preprocess(text);
  const imports = includes.map((from) => ({ from }));
  const scan: Scope["scan"] = { definitions: [], imports, fragments: [], declarations: [] };
  scanScope(tokenize(code), { code, scan, inClass: false, fileLocal: false });
  for (const macro of macros) addMacro(macro, scan);
  const bareCalls = () => findUses(macros.filter(isBareCall), scan.fragments);
  return { ...scan, bareCalls, defines: macros.map(({ name }) => name) };
}

function scanScope(tokens: Token[], scope: Scope): void {
  let statements: Token[][] = [];
  let head: Token[] = [];
  for (const [index, token] of tokens.entries()) {
    if (token.text === ";") {
      if (scope.inClass) addField(foldTemplates(head), scope);
      statements.push(head);
      head = [];
    } else if (token.text === ":" && ACCESS_LABEL.test(head.at(-1)?.text ?? "")) {
      head = [];
    } else if (token.text === "{" && !isInitialiser(head, tokens[index + 1])) {
      if (head.length > 0) addBlock(foldTemplates(head), token, tokens.slice(index + 1, index + 5), scope);
      else addOldStyleFunction(statements, token, scope);
      statements = [];
      head = [];
    } else {
      if (isLoneMacro(head, token, scope.code)) head = [];
      head.push(token);
    }
  }
}

/** The braces of `a{1}` in `Class() : a{1}, b{2} {`. */
function isInitialiser(head: Token[], next: Token | undefined): boolean {
  return (next?.text === "," || next?.text === "{") && head.some(({ text }) => text === ":");
}

/** A macro that needs no semicolon, set apart by an empty line from the declaration after it. */
function isLoneMacro(head: Token[], next: Token, code: string): boolean {
  const [name, args] = head;
  if (!name || head.length > 2 || !isWord(next)) return false;
  const isMacro = args ? args.text === "(" && looksLikeMacro(name.text) : looksLikeMacro(name.text);
  return isMacro && /\n\s*\n/.test(code.slice((args ?? name).end, next.start));
}

function addBlock(head: Token[], body: Token, after: Token[], scope: Scope): void {
  const words = head.map(({ text }) => text);
  // In C, `namespace` is an ordinary name.
  if (words.includes("namespace") && !words.includes("struct")) {
    addNamespace(head.slice(words.indexOf("namespace")), body, scope);
    return;
  }
  if (words.at(-1) === '"' && words.includes("extern")) {
    scanScope(body.inner ?? [], scope);
    return;
  }
  if (words.includes("=") && !words.includes("operator")) return;

  const found = readFunctionHead(head);
  const keyword = words.findLastIndex((word) => TYPE_KEYWORDS.has(word));
  // `struct point origin(void) {` is a function, and `struct ALIGNED(8) point {` is not.
  const returnsType = found && found.position > keyword + 1 && (found.likelihood > 0 || words.at(-1) === "(");
  if (found && (keyword < 0 || returnsType)) addFunction(head, found, body, scope);
  else if (keyword >= 0) addType(head, keyword, body, after, scope);
}

function addNamespace([keyword, ...rest]: Token[], body: Token, scope: Scope): void {
  const names = rest.filter((token, index) => isWord(token) && (index === 0 || rest[index - 1]?.text === "::"));
  for (const name of names) {
    const span = { start: (keyword ?? name).start, end: body.end };
    scope.scan.definitions.push({ ...span, name: name.text, nameStart: name.start, kind: "namespace" });
  }
  scanScope(body.inner ?? [], { ...scope, fileLocal: scope.fileLocal || names.length === 0 });
}

function addType(head: Token[], keyword: number, body: Token, after: Token[], scope: Scope): void {
  const bases = head.findIndex(({ text }, index) => text === ":" && index > keyword);
  const declarator = head.slice(keyword + 1, bases < 0 ? undefined : bases);
  const tag = declarator.findLast(
    (token, index) => isWord(token) && token.text !== "final" && declarator[index + 1]?.text !== "(",
  );
  const alias = head.some(({ text }) => text === "typedef") ? after.find(isWord) : undefined;
  const name = alias ?? tag;
  const isEnum = head.some(({ text }) => text === "enum");
  if (name) {
    const qualifiers = declarator.filter((_, index) => declarator[index + 1]?.text === "::");
    scope.scan.definitions.push({
      start: (head[0] ?? body).start,
      end: (alias ?? body).end,
      name: name.text,
      nameStart: name.start,
      kind: isEnum ? "type" : head[keyword]?.text === "class" ? "class" : "struct",
      owners: qualifiers.filter(isWord).map(({ text }) => text),
      fileLocal: scope.fileLocal,
    });
  }
  if (isEnum) return;
  const baseList = name && bases >= 0 ? head.slice(bases + 1) : [];
  for (const [index, base] of baseList.entries()) {
    const next = baseList[index + 1]?.text;
    const endsBase = next === undefined || next === "," || next === "<";
    if (isWord(base) && endsBase) scope.scan.declarations.push({ type: base.text, position: base.start });
  }
  scanScope(body.inner ?? [], { ...scope, inClass: true });
}

/** `Type name`, perhaps with a value or a macro such as `GUARDED_BY(mutex)` after it. */
function addField(head: Token[], { code, scan }: Scope): void {
  const end = head.findIndex(
    ({ text }, index) => "={[:".includes(text) || (head[index + 1]?.text === "(" && looksLikeMacro(text)),
  );
  const declaration = end < 0 ? head : head.slice(0, end);
  const [first, name] = [declaration[0], declaration.at(-1)];
  if (!first || !name || first === name || !isWord(name) || declaration.some(({ text }) => text === "(")) return;
  if (NO_FIELD.test(first.text)) return;
  const type = typeName(code.slice(first.start, name.start));
  scan.declarations.push({ name: name.text, type, position: name.start });
}

function addOldStyleFunction(statements: Token[][], body: Token, scope: Scope): void {
  for (const statement of statements.slice(-MOST_OLD_STYLE_PARAMETERS).reverse()) {
    const found = readOldStyleHead(statement);
    if (found) {
      addFunction(statement, found, body, scope);
      return;
    }
  }
}

function addFunction(head: Token[], found: FunctionHead, body: Token, scope: Scope): void {
  const { name, nameStart, owners, parameters } = found;
  const isStatic = !scope.inClass && head.slice(0, found.position).some(({ text }) => STATIC.test(text));
  scope.scan.definitions.push({
    start: (head[0] ?? body).start,
    end: body.end,
    name,
    nameStart,
    owners,
    kind: "function",
    fileLocal: scope.fileLocal || isStatic,
  });

  // The grammar gets a plain head, with the real parameters and a constructor's initialisers.
  const colon = head.find(({ text, start }) => text === ":" && start >= parameters.end);
  const rest: Span = { start: (colon ?? body).start, end: body.end };
  const gap = " ".repeat(rest.start - parameters.end);
  const code = scope.code.slice(parameters.start, parameters.end) + gap + scope.code.slice(rest.start, rest.end);
  const fragment = wrap(colon ? "f::f" : "void f", code, parameters.start, "");
  scope.scan.fragments.push({ ...fragment, skip: body.start - fragment.offset });
}

/** Macros that take arguments, call something or rename something are links in call chains. */
function addMacro(macro: Macro, scan: Scan): void {
  const isAlias = !macro.hasParameters && /^\s*[A-Za-z_]\w*\s*$/.test(macro.body) && /[a-z]/.test(macro.body);
  if (!macro.hasParameters && !isAlias && !isBareCall(macro)) return;
  const { start, end, name, nameStart, needs } = macro;
  scan.definitions.push({ start, end, name, nameStart, kind: "macro", fileLocal: true, needs });
  scan.fragments.push(wrap("void f() {", macro.body, macro.bodyStart, isAlias ? "();}" : ";}"));
}

/** `#define NEXT read_byte(input)`, whose uses look like variables. */
function isBareCall({ hasParameters, body }: Macro): boolean {
  return !hasParameters && /\b(?!sizeof\b|__)\w+\(/.test(body);
}

function findUses(macros: Macro[], fragments: Fragment[]): { name: string; position: number }[] {
  const names = new Set(macros.map(({ name }) => name));
  if (names.size === 0) return [];
  return fragments.flatMap(({ code, offset, skip = 0 }) =>
    [...code.matchAll(/\b\w+\b(?!\s*\()/g)]
      .filter(({ 0: word, index }) => index >= skip && names.has(word))
      .map(({ 0: name, index }) => ({ name, position: offset + index })),
  );
}

function wrap(prefix: string, code: string, start: number, suffix: string): Fragment {
  return {
    code: prefix + code + suffix,
    offset: start - prefix.length,
    skip: prefix.length,
    definesNothing: !LOCAL_CLASS.test(code),
  };
}
