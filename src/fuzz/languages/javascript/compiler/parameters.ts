/** Decides what each argument is, from the best evidence there is. */
import ts from "typescript";
import type { Parameter, Shape } from "../facts";
import { isOptionalParameter, isUntyped, shapeOf, type TypeReader } from "./types";
import { isNamedAsPath, isUsedAsPath, type Use, usesOf } from "./usage";

const TEXT: Shape = { is: "text" };
const BYTES: Shape = { is: "bytes", as: "Buffer" };
const DONE = /^(?:cb|callback|done|next)$/;

type Found = Pick<Parameter, "shape" | "evidence">;
const shown = (shape: Shape): Found => ({ shape, evidence: "shown" });
const guessed = (shape: Shape): Found => ({ shape, evidence: "guessed" });

/** What is known of a function's arguments. */
export interface Sources {
  /** Its own, if it is in the file. */
  own: readonly ts.ParameterDeclaration[];
  /** Its signatures by type, best first. */
  signatures: readonly ts.Signature[];
  /** The arguments of the calls to it. */
  calls: readonly (readonly ts.Expression[])[];
}

function byUse(uses: readonly Use[], name: string, isFirst: boolean): Found | undefined {
  const has = (use: Use) => uses.includes(use);
  const most = (use: Use) => uses.filter((each) => each === use).length;
  const callback: Shape = { is: "callback", returns: { is: "absent" }, isDone: DONE.test(name) };
  if (!isFirst || !has("text")) {
    if (has("asked")) return guessed(callback);
    if (has("callback")) return shown(callback);
  }
  if (has("array-buffer") && !has("object")) return shown({ is: "bytes", as: "ArrayBuffer" });
  // An object may have a `replace` or a `match` of its own.
  if (has("text") && most("text") >= most("bytes"))
    return has("object") && !has("checked-text") ? guessed(TEXT) : shown(TEXT);
  if (has("bytes")) return shown(BYTES);
  // Code that also reads properties takes a string at best as a shorthand.
  if (has("checked-text") && (isFirst || !has("object"))) return has("object") ? guessed(TEXT) : shown(TEXT);
  if (has("list")) return guessed({ is: "list", of: TEXT });
  if (has("object")) return guessed(isFirst ? { is: "object" } : { is: "record", fields: [] });
  if (has("number")) return shown({ is: "number" });
  return has("boolean") ? shown({ is: "boolean" }) : undefined;
}

function byCalls(values: readonly ts.Expression[]): Found | undefined {
  if (values.some((value) => ts.isStringLiteralLike(value) || ts.isTemplateExpression(value))) return shown(TEXT);
  if (values.some((value) => /^(?:new )?(?:Buffer|Uint8Array)\b/.test(value.getText()))) return shown(BYTES);
  return values.some(ts.isNumericLiteral) ? shown({ is: "number" }) : undefined;
}

function byName(name: string, isFirst: boolean): Found {
  // These name the type itself.
  if (/^(?:text|str|string)$|(?:Text|Str|String)$/.test(name)) return shown(TEXT);
  if (/^(?:buf|buffer|bytes)$|Buf(?:fer)?$/.test(name)) return shown(BYTES);
  if (/^(?:chunk|packet|frame)$/.test(name)) return guessed(BYTES);
  if (isFirst) return guessed(TEXT);
  if (DONE.test(name)) return guessed({ is: "callback", returns: { is: "absent" }, isDone: true });
  if (/^(?:i|n|offset|index|pos\w*|start|end|len\w*|size|count)$/.test(name)) return guessed({ is: "number" });
  return guessed(/^(?:opts?|options|config|settings)$/.test(name) ? { is: "record", fields: [] } : { is: "absent" });
}

/** A JSDoc tag whose name is out of date still holds by its place. */
function typeOf(
  { checker }: TypeReader,
  symbol: ts.Symbol | undefined,
  own: ts.ParameterDeclaration | undefined,
  index: number,
) {
  const type = symbol && checker.getTypeOfSymbol(symbol);
  if (type && !isUntyped(type)) return type;
  const tags = own && ts.getJSDocTags(own.parent).filter(ts.isJSDocParameterTag);
  const written = tags?.length === own?.parent.parameters.length ? tags?.[index]?.typeExpression?.type : undefined;
  const documented = written && checker.getTypeFromTypeNode(written);
  return documented && !isUntyped(documented) ? documented : undefined;
}

/** Tells a path from other text, and the callback that ends a call from other callbacks. */
function refined({ shape, evidence }: Found, name: string, own: ts.ParameterDeclaration | undefined): Found {
  if (shape.is === "callback" && DONE.test(name)) return { shape: { ...shape, isDone: true }, evidence };
  if (shape.is !== "text" || !own) return { shape, evidence };
  if (isUsedAsPath(own)) return { shape: { is: "path" }, evidence: evidence === "guessed" ? "shown" : evidence };
  return { shape: isNamedAsPath(own) ? { is: "path" } : shape, evidence };
}

function parameterOf(
  base: TypeReader,
  sources: Sources,
  signature: ts.Signature | undefined,
  index: number,
): Parameter {
  const reader = { ...base, isLoose: false };
  const own = sources.own[index];
  const symbol = signature?.parameters[index];
  const name =
    own && ts.isIdentifier(own.name) ? own.name.text : (symbol?.name.replace(/^__\d+$/, "options") ?? "value");
  const node = symbol?.valueDeclaration;
  const isWrittenInTypeScript = node !== undefined && /\.[cm]?tsx?$/.test(node.getSourceFile().fileName);
  const isRest = node !== undefined && ts.isParameter(node) && node.dotDotDotToken !== undefined;
  const uses = own ? usesOf(reader.checker, own) : [];
  const isLeftOut = sources.calls.some(({ length }) => length > 0 && length <= index);
  const isOptional =
    (symbol !== undefined && isOptionalParameter(symbol)) ||
    (index > 0 && (isRest || (!isWrittenInTypeScript && (isLeftOut || uses.includes("optional")))));

  const whole = typeOf(reader, symbol, own, index);
  const item = isRest ? whole?.getNumberIndexType() : whole;
  const declared = item && !isUntyped(item) ? shapeOf(reader, item) : undefined;
  const values = sources.calls.flatMap((call) => call[index] ?? []);
  const used = byUse(uses, name, index === 0);
  const inferred = used?.evidence === "shown" ? used : (byCalls(values) ?? used);
  // JSDoc may name a type that is declared nowhere, and `{}` as a default says nothing of what is in it.
  const isVague =
    reader.isLoose ||
    (item?.symbol?.name === "Function" && uses.includes("asked")) ||
    (declared?.is === "unmade" && !isWrittenInTypeScript);
  const byType: Found | undefined = declared && { shape: declared, evidence: isVague ? "guessed" : "declared" };
  const found =
    (isVague && inferred?.evidence === "shown" ? inferred : byType) ?? inferred ?? byName(name, index === 0);
  return { name, isOptional, ...refined(found, name, own) };
}

/** The arguments under the first overload that takes text or bytes. */
export function parametersOf(reader: TypeReader, sources: Sources): Parameter[] {
  const overloads = (sources.signatures.length > 0 ? sources.signatures : [undefined]).map((signature) => {
    const length = signature?.parameters.length ?? sources.own.length;
    return Array.from({ length }, (_, index) => parameterOf(reader, sources, signature, index));
  });
  const takesData = (parameters: Parameter[]) =>
    /"is":"(?:text|bytes)"/.test(JSON.stringify(parameters[0]?.shape ?? ""));
  return overloads.find(takesData) ?? overloads[0] ?? [];
}
