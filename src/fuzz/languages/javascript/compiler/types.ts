/** From a declared type to what a harness can make. */
import ts from "typescript";
import type { Field, Shape } from "../facts";

const DEEPEST = 4;
const MOST_CHOICES = 32;
const { TypeFlags: Flags } = ts;

const TEXT: Shape = { is: "text" };
const fixed = (code: string): Shape => ({ is: "fixed", code });
const NAMED: Record<string, Shape> = {
  Buffer: { is: "bytes", as: "Buffer" },
  Uint8Array: { is: "bytes", as: "Uint8Array" },
  ArrayBufferView: { is: "bytes", as: "Uint8Array" },
  BufferSource: { is: "bytes", as: "Uint8Array" },
  ArrayBuffer: { is: "bytes", as: "ArrayBuffer" },
  DataView: { is: "bytes", as: "DataView" },
  String: TEXT,
  Number: { is: "number" },
  Boolean: { is: "boolean" },
  Object: { is: "object" },
  Function: { is: "callback", returns: { is: "absent" }, isDone: false },
  Readable: { is: "stream" },
  ReadableStream: { is: "stream" },
  PathLike: { is: "path" },
  BufferEncoding: fixed('"utf8"'),
  Date: fixed("new Date(0)"),
  RegExp: fixed("/\\s+/"),
  URL: fixed('new URL("https://example.com/")'),
  Error: fixed('new Error("failed")'),
  Map: fixed("new Map()"),
  ReadonlyMap: fixed("new Map()"),
  Set: fixed("new Set()"),
  ReadonlySet: fixed("new Set()"),
};
const SEQUENCES = ["Array", "ReadonlyArray", "Iterable", "ArrayLike"];

/** Reads the types of one argument. */
export interface TypeReader {
  checker: ts.TypeChecker;
  /** Where a class can be loaded from. */
  placeOfClass(declaration: ts.ClassLikeDeclaration): { file: string; path: string[] } | undefined;
  /** Set once a value that must be given had no type to go by. */
  isLoose: boolean;
  /** Collects the declarations of the project's own types. */
  mentioned: Set<ts.Node>;
}

function isMade(shape: Shape): boolean {
  const parts = (fields: Field[]) => fields.every((field) => field.isOptional || isMade(field.shape));
  if (shape.is === "record") return parts(shape.fields);
  if (shape.is === "instance") return parts(shape.parameters);
  if (shape.is === "tuple") return shape.of.every(isMade);
  return shape.is === "list" ? isMade(shape.of) : shape.is !== "unmade";
}

/** Whether a type says nothing. One whose declaration was not found still has its name. */
export function isUntyped(type: ts.Type): boolean {
  const isBare = Boolean(type.flags & Flags.TypeParameter) && !type.getConstraint();
  return isBare || (Boolean(type.flags & Flags.Any) && !type.aliasSymbol);
}

export function isOptionalParameter(symbol: ts.Symbol): boolean {
  const node = symbol.valueDeclaration;
  if (!node || !ts.isParameter(node)) return false;
  const isBracketed = ts
    .getJSDocParameterTags(node)
    .some(
      ({ isBracketed, typeExpression }) => isBracketed || typeExpression?.type.kind === ts.SyntaxKind.JSDocOptionalType,
    );
  return Boolean(node.questionToken ?? node.initializer) || isBracketed;
}

function fieldsOf(reader: TypeReader, symbols: readonly ts.Symbol[], depth: number): Field[] {
  return symbols.map((symbol) => {
    const isOptional = Boolean(symbol.flags & ts.SymbolFlags.Optional) || isOptionalParameter(symbol);
    const inner = isOptional ? { ...reader } : reader;
    // Of an optional value only a flag or a choice is used, so the rest is not read.
    const shape = shapeOf(
      inner,
      reader.checker.getTypeOfSymbol(symbol),
      isOptional ? Math.max(depth, DEEPEST - 2) + 1 : depth + 1,
    );
    return { name: symbol.name, shape, isOptional };
  });
}

function unionOf(reader: TypeReader, type: ts.UnionType, depth: number): Shape {
  const members = type.types.slice(0, MOST_CHOICES).map((member) => {
    const inner = { ...reader, isLoose: false };
    return { shape: shapeOf(inner, member, depth), isLoose: inner.isLoose };
  });
  const made = members.filter(({ shape }) => isMade(shape));
  const firm = made.filter(({ isLoose }) => !isLoose);
  reader.isLoose ||= firm.length === 0;
  const shapes = (firm.length > 0 ? firm : made).map(({ shape }) => shape);
  const [only, ...others] = new Map(shapes.map((shape) => [JSON.stringify(shape), shape])).values();
  if (!only) return { is: "unmade", type: reader.checker.typeToString(type) };
  return others.length === 0 ? only : { is: "choice", of: [only, ...others] };
}

function callbackOf(reader: TypeReader, signature: ts.Signature, depth: number): Shape {
  const result = signature.getReturnType();
  if (result.flags & Flags.Never) return fixed("refuse");
  const isIgnored = isUntyped(result) || result.flags & (Flags.Void | Flags.Unknown);
  const returns = isIgnored ? { is: "absent" as const } : shapeOf(reader, result, depth + 1);
  if (!isMade(returns)) return returns;
  // One among the options is told of errors, and does not end the call.
  return {
    is: "callback",
    returns,
    isDone: depth === 0 && /^(?:e|err|error)$/.test(signature.parameters[0]?.name ?? ""),
  };
}

function objectOf(reader: TypeReader, type: ts.Type, depth: number): Shape {
  const { checker } = reader;
  const unmade: Shape = { is: "unmade", type: checker.typeToString(type) };
  const items = () =>
    checker.getTypeArguments(type as ts.TypeReference).map((item) => shapeOf(reader, item, depth + 1));
  if (depth >= DEEPEST) return checker.isArrayType(type) ? fixed("[]") : unmade;
  if (checker.isTupleType(type)) return { is: "tuple", of: items() };
  if (SEQUENCES.includes(type.symbol?.name)) {
    const [of = TEXT] = items();
    return isMade(of) || depth === 0 ? { is: "list", of } : fixed("[]");
  }
  const [signature] = type.getCallSignatures();
  if (signature) return callbackOf(reader, signature, depth);

  const declaration = type.symbol?.valueDeclaration;
  if (declaration && ts.isClassLike(declaration)) {
    const place = reader.placeOfClass(declaration);
    const [construct] = checker.getTypeOfSymbol(type.symbol).getConstructSignatures();
    const isClosed = [declaration, construct?.declaration].some(
      (node) =>
        node &&
        ts.getCombinedModifierFlags(node) &
          (ts.ModifierFlags.Abstract | ts.ModifierFlags.NonPublicAccessibilityModifier),
    );
    if (!place || !construct || isClosed) return unmade;
    return { is: "instance", ...place, parameters: fieldsOf(reader, construct.parameters, depth) };
  }
  const properties = type.getProperties();
  const values = type.getStringIndexType();
  if (properties.length === 0 && values) {
    const isOpen = isUntyped(values) || values.flags & Flags.Unknown;
    reader.isLoose ||= isUntyped(values);
    return isOpen ? { is: "object" } : fixed("{}");
  }
  // Methods that belong together cannot be stood in for one by one.
  const isBuiltIn = type.symbol?.declarations?.some((node) =>
    /\/lib\.[\w.]+\.d\.ts$/.test(node.getSourceFile().fileName),
  );
  const fields = fieldsOf(reader, properties, depth);
  reader.isLoose ||= fields.some(
    ({ shape, isOptional }) => !isOptional && shape.is === "callback" && shape.returns.is !== "absent",
  );
  return isBuiltIn && type.isClassOrInterface() ? unmade : { is: "record", fields };
}

export function shapeOf(reader: TypeReader, type: ts.Type, depth = 0): Shape {
  const { checker } = reader;
  const symbol = type.aliasSymbol ?? type.symbol;
  const own =
    symbol?.declarations?.filter((node) => !/\/node_modules\/|^\/faultline-/.test(node.getSourceFile().fileName)) ?? [];
  const isShadowed = own.some((node) => ts.isExternalModule(node.getSourceFile()));
  if (Object.hasOwn(NAMED, symbol?.name) && !isShadowed) return NAMED[symbol.name] ?? TEXT;
  for (const node of own) if (!ts.isClassLike(node) && "name" in node) reader.mentioned.add(node);

  if (isUntyped(type)) {
    reader.isLoose = true;
    return TEXT;
  }
  if (type.flags & Flags.Any) return { is: "unmade", type: checker.typeToString(type) };
  const bound = type.flags & Flags.Instantiable ? checker.getBaseConstraintOfType(type) : undefined;
  if (bound && bound !== type) return shapeOf(reader, bound, depth + 1);
  if (type.flags & Flags.Unknown) return { is: "json" };
  if (type.flags & Flags.NonPrimitive) return { is: "object" };
  if (type.flags & Flags.Boolean) return { is: "boolean" };
  if (type.flags & Flags.BooleanLiteral) return fixed(checker.typeToString(type));
  if (type.isStringLiteral() || type.isNumberLiteral()) return fixed(JSON.stringify(type.value));
  if (type.isUnion()) return unionOf(reader, type, depth);
  if (type.flags & (Flags.Void | Flags.Undefined)) return { is: "absent" };
  if (type.flags & Flags.Null) return fixed("null");
  // A branded or patterned value has passed a check that the harness does not know.
  const base = type.isIntersection() ? type.types.find((part) => !(part.flags & Flags.Object)) : undefined;
  reader.isLoose ||= base !== undefined || Boolean(type.flags & (Flags.TemplateLiteral | Flags.StringMapping));
  if (base) return shapeOf(reader, base, depth + 1);
  if (type.flags & Flags.StringLike) return TEXT;
  if (type.flags & Flags.NumberLike) return { is: "number" };
  if (type.flags & Flags.BigIntLike) return { is: "bigint" };
  const isObject = type.flags & (Flags.Object | Flags.Intersection);
  return isObject ? objectOf(reader, type, depth) : { is: "unmade", type: checker.typeToString(type) };
}
