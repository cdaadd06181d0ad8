// Reads the names of types and receivers out of source text.

/** Enough of an expression to hold its last names; the whole may be a chain of any length. */
const TAIL = 120;
const NAME_CHARACTER = /[\p{L}\d_$#]/u;
/** Types through which a call goes on to the type inside. */
const POINTER = /^[^<[]*\b(?:unique_ptr|shared_ptr|Box|Rc|Arc|Optional(?=\[)|Readonly)\s*[<[](.*)[>\]][\s*&]*$/s;
/** Types that a caller unwraps before it uses what a function returns. */
const OUTCOME = /^[^<]*\b(?:Result|Option|Promise)<(.*)>$/s;

/** `c` in `a.b.c`; empty for an expression that does not end in a name. */
export function lastName(text: string): string {
  if (/^\w*$/.test(text)) return text;
  let start = text.length;
  while (start > 0 && NAME_CHARACTER.test(text.charAt(start - 1))) start--;
  return text.slice(start);
}

/** `b` in `a.b.c` and `a->b->c`. Undefined for a lone name, and empty where `b` is no name. */
export function nameBeforeLast(text: string): string | undefined {
  const end = text.length - lastName(text).length;
  if (end === 0) return undefined;
  const before = text.slice(Math.max(0, end - TAIL), end).trimEnd();
  const joint = /(?:[?!]?\.|->|::)$/.exec(before);
  return joint ? lastName(before.slice(0, joint.index).trimEnd()) : undefined;
}

/** `Reader` in `*io.Reader`, `&mut Reader<'a>`, `unique_ptr<ns::Reader>` and `Reader | None`. */
export function typeName(text: string): string {
  const inner = POINTER.exec(text)?.[1];
  if (inner) return typeName(inner);
  const [first = ""] = withoutTypeArguments(text).split(",");
  return lastName(first.replace(/\|\s*(None|null|undefined)\b|\bconst\b/g, "").replace(/[\s*&"']+$/, ""));
}

export function returnedTypeName(text: string): string {
  return typeName(OUTCOME.exec(text)?.[1] ?? text);
}

/** Stands for the type of whatever `callee` returns: `make()`, or with its qualifier `Table.open()`. */
export function resultOf(callee: string): string {
  const plain = withoutTypeArguments(callee.slice(-TAIL));
  const owner = nameBeforeLast(plain);
  return `${owner ? `${owner}.` : ""}${lastName(plain)}()`;
}

/** For an expression that ends in a call, the type of its result. */
export function resultAtEnd(text: string): string | undefined {
  if (!/[)?!]/.test(text.at(-1) ?? "")) return undefined;
  const tail = text.slice(-TAIL).replace(/(\s*(\?|!|\.unwrap\(\)))+$/, "");
  if (!tail.endsWith(")")) return undefined;
  for (let at = tail.length - 1, depth = 0; at > 0; at--) {
    depth += Number(tail[at] === ")") - Number(tail[at] === "(");
    if (depth === 0) return resultOf(tail.slice(0, at));
  }
  return undefined;
}

export function withoutTypeArguments(text: string): string {
  const shorter = text.replace(/<[^<>]*>|\[[^[\]]+\]|#\s*\([^()]*\)/g, "");
  return shorter === text ? text : withoutTypeArguments(shorter);
}
