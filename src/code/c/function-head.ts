// Finds the name in what precedes a function's body, among macros whose meaning is unknown.
import { isWord, type Token } from "./tokens";

export interface FunctionHead {
  name: string;
  nameStart: number;
  /** `A` and `B` in `A::B::f`. */
  owners: string[];
  parameters: Token;
  /** The index of the name's first token. */
  position: number;
  /** Above zero when the name or the parameters look like a function's rather than a macro's. */
  likelihood: number;
}

const NEVER_A_NAME = new Set(
  `__attribute__ __attribute __declspec __asm__ asm _Alignas alignas _Pragma __pragma decltype typeof __typeof__
   explicit noexcept throw requires sizeof if for while switch catch return void int char`.split(/\s+/),
);

/** Whether a name is spelled as macros and compiler attributes are. */
export function looksLikeMacro(name: string): boolean {
  return !/\p{Ll}/u.test(name) || name.startsWith("__");
}

/** The function that `head` declares. Of several `name(...)`, the last of the likeliest wins. */
export function readFunctionHead(head: Token[]): FunctionHead | undefined {
  const end = head.findIndex((_, index) => endsDeclarator(head, index));
  const tokens = end < 0 ? head : head.slice(0, end);
  const operator = tokens.findIndex(({ text }) => text === "operator");
  if (operator >= 0) return readOperator(tokens, operator);

  let best: FunctionHead | undefined;
  for (const [index, token] of tokens.entries()) {
    const candidate = token.text === "(" ? readCandidate(tokens, index, token) : undefined;
    if (candidate && candidate.likelihood >= (best?.likelihood ?? 0)) best = candidate;
  }
  return best && (best.likelihood === 0 ? (readDefiningMacro(tokens, best) ?? best) : best);
}

/** The head of `f(a, b) int a; char *b; {`, given the statement that holds `f(a, b) int a`. */
export function readOldStyleHead(statement: Token[]): FunctionHead | undefined {
  for (const [index, token] of statement.entries()) {
    const onlyNames = token.text === "(" && token.inner?.every((part) => isWord(part) || part.text === ",");
    if (!onlyNames || !isWord(statement[index + 1])) continue;
    const declared = statement.slice(index + 1).flatMap((part) => [part, ...(part.inner ?? [])]);
    const declaresOne = token.inner?.some((name) => isWord(name) && declared.some(({ text }) => text === name.text));
    if (declaresOne) return readCandidate(statement, index, token);
  }
  return undefined;
}

/** Whether a constructor's initialisers, a trailing return type or a constraint starts here. */
function endsDeclarator(head: Token[], index: number): boolean {
  if (![":", "->", "requires"].includes(head[index]?.text ?? "")) return false;
  return head[index - 1]?.text !== "operator" && head.slice(0, index).some(({ text }) => text === "(");
}

function readCandidate(tokens: Token[], index: number, parameters: Token): FunctionHead | undefined {
  const position = tokens[index - 1]?.text === "<" ? index - 2 : index - 1;
  const before = tokens[position];
  if (before?.text === "(") return readWrappedName(before.inner ?? [], position, parameters);
  if (!before || !isWord(before) || NEVER_A_NAME.has(before.text)) return undefined;

  const tilde = tokens[position - 1]?.text === "~" ? tokens[position - 1] : undefined;
  const owners = ownersBefore(tokens, tilde ? position - 1 : position);
  const plainName = owners.length > 0 || !looksLikeMacro(before.text);
  return {
    name: tilde ? `~${before.text}` : before.text,
    nameStart: (tilde ?? before).start,
    owners,
    parameters,
    position,
    likelihood: (plainName ? 1 : 0) + (looksLikeParameters(parameters) ? 1 : 0),
  };
}

/** `(name)(int)`, `PREFIX(name)(int)` and `(*name(int))(void)`, which returns a function pointer. */
function readWrappedName(wrapped: Token[], position: number, parameters: Token): FunctionHead | undefined {
  const inner = readFunctionHead(wrapped);
  if (inner) return { ...inner, position, likelihood: 2 };
  const name = wrapped.findLast(isWord);
  return name && { name: name.text, nameStart: name.start, owners: [], parameters, position, likelihood: 2 };
}

function readOperator(tokens: Token[], position: number): FunctionHead | undefined {
  // The search skips one token, which in `operator()(int)` is part of the name.
  const index = tokens.findIndex(({ text }, at) => text === "(" && at > position + 1);
  const [keyword, ...rest] = tokens.slice(position, index);
  const parameters = tokens[index];
  if (!keyword || !parameters) return undefined;
  const spelling = rest
    .filter((token) => token.inner?.[0]?.text !== "[")
    .map(spell)
    .join("");
  const owners = ownersBefore(tokens, position);
  return { name: `operator${spelling}`, nameStart: keyword.start, owners, parameters, position, likelihood: 2 };
}

function spell(token: Token): string {
  if (token.inner) return { "(": "()", "[": "[]" }[token.text] ?? "";
  return isWord(token) ? ` ${token.text}` : token.text;
}

/** `TEST(Suite, Case) {` is named as written; `DEFINE(void, name, (int a)) {` holds its name. */
function readDefiningMacro(tokens: Token[], macro: FunctionHead): FunctionHead | undefined {
  const args = macro.parameters.inner ?? [];
  const list = args.findIndex((arg, index) => arg.text === "(" && args[index - 1]?.text === ",");
  const name = args[list - 2];
  const parameters = args[list];
  if (name && parameters && isWord(name)) return { ...macro, name: name.text, nameStart: name.start, parameters };

  const previous = tokens[macro.position - 1];
  if (previous && previous.text !== "static" && previous.text !== "(") return undefined;
  return {
    ...macro,
    name: `${macro.name}(${args
      .filter(isWord)
      .map(({ text }) => text)
      .join(", ")})`,
  };
}

function ownersBefore(tokens: Token[], position: number): string[] {
  if (tokens[position - 1]?.text !== "::") return [];
  const index = tokens[position - 2]?.text === "<" ? position - 3 : position - 2;
  const owner = tokens[index];
  return owner && isWord(owner) && !NEVER_A_NAME.has(owner.text) ? [...ownersBefore(tokens, index), owner.text] : [];
}

/** Empty, `void`, or somewhere a type followed by a name. */
function looksLikeParameters({ inner = [] }: Token): boolean {
  if (inner.length <= 1) return inner.length === 0 || inner[0]?.text === "void";
  return inner.some((token, index) => {
    const previous = inner[index - 1];
    return isWord(token) && (isWord(previous) || (index > 1 && ["*", "&", ">"].includes(previous?.text ?? "")));
  });
}
