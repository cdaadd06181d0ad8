import { splitList } from "./outline";

type Shape =
  | { kind: "void" | "float" | "unknown" }
  | { kind: "integer"; width: number; builtin: string }
  | { kind: "enum" | "record"; tag: string }
  | { kind: "pointer"; to: CType }
  | { kind: "array"; of: CType; length: number | undefined }
  | { kind: "function"; returns: CType; parameters: CType[]; variadic: boolean };

/** A C type with its typedefs resolved. */
export type CType = Shape & {
  /** As the source writes it, fit for a declaration. */
  spelling: string;
  /** The typedef names passed on the way, outermost first. */
  aliases: string[];
  isConst: boolean;
};

const QUALIFIERS = /\b(?:const|volatile|restrict|__restrict|_Nonnull|_Nullable)\b/g;
const INTEGER = /^(?:(?:unsigned|signed|char|short|int|long|_Bool|bool)\s*)+$/;

/** Parses a type as clang prints it. `typedefs` maps each typedef name to the type that it stands for. */
export function parseType(printed: string, typedefs: ReadonlyMap<string, string>): CType {
  const spelling = printed.replace(/\s*__attribute__\(\(.*\)\)/, "").trim();
  // Clang names an anonymous type by its place, in brackets that would read as a parameter list.
  const text = spelling.replace(/(?:\w+::)*\((?:unnamed|anonymous)\b.*?:(\d+):(\d+)\)/g, "unnamed_$1_$2");
  const parse = (inner: string) => parseType(inner, typedefs);
  const typed = (shape: Shape, qualifiers = ""): CType => ({
    ...shape,
    spelling,
    aliases: [],
    isConst: /\bconst\b/.test(qualifiers),
  });

  const bracketed = /^([^(]*)\(\*([^()]*)\)(.*)$/.exec(text);
  if (bracketed) {
    const [, left, inside = "", right] = bracketed;
    if (/[*[]/.test(inside)) return typed({ kind: "unknown" });
    return typed({ kind: "pointer", to: parse(`${left}${right}`) }, inside);
  }
  const call = /^([^(]*)\((.*)\)$/.exec(text);
  if (call) {
    const listed = splitList(call[2] ?? "");
    const parameters = listed.filter((item) => item !== "void" && item !== "...").map(parse);
    return typed({ kind: "function", returns: parse(call[1] ?? ""), parameters, variadic: listed.includes("...") });
  }
  const array = /^([^[]*)\[(\d*)\](.*)$/.exec(text);
  if (array) {
    const length = array[2] ? Number(array[2]) : undefined;
    return typed({ kind: "array", of: parse(`${array[1]}${array[3]}`), length });
  }
  const star = text.lastIndexOf("*");
  if (star >= 0) return typed({ kind: "pointer", to: parse(text.slice(0, star)) }, text.slice(star));

  const name = text.replace(QUALIFIERS, "").trim();
  const aliased = typedefs.get(name);
  if (aliased === undefined || aliased === name) return typed(baseShape(name), text);
  const resolved = parse(aliased);
  return {
    ...resolved,
    spelling,
    aliases: [name, ...resolved.aliases],
    isConst: resolved.isConst || /\bconst\b/.test(text),
  };
}

function baseShape(name: string): Shape {
  if (name === "void") return { kind: "void" };
  if (/^(?:float|double|long double)$/.test(name)) return { kind: "float" };
  if (INTEGER.test(name)) return { kind: "integer", width: integerWidth(name), builtin: name };
  if (name.startsWith("enum ")) return { kind: "enum", tag: name };
  if (/^(?:struct|union) /.test(name)) return { kind: "record", tag: name };
  return { kind: "unknown" };
}

function integerWidth(name: string): number {
  if (/char|bool/i.test(name)) return 1;
  if (name.includes("short")) return 2;
  return name.includes("long") ? 8 : 4;
}

/** What a pointer points to; undefined for any other type. */
export function pointee(type: CType): CType | undefined {
  return type.kind === "pointer" ? type.to : undefined;
}

/** The tag of the struct that a pointer points to. */
export function pointedRecord(type: CType): string | undefined {
  const target = pointee(type);
  return target?.kind === "record" ? target.tag : undefined;
}

/** True for `void` and the one-byte integers: what raw data is made of. */
export function isByte(type: CType): boolean {
  return type.kind === "void" || (type.kind === "integer" && type.builtin.includes("char"));
}

/** True for plain `char`, and for the unsigned kind under a name that says it is text, such as `xmlChar`. */
export function isCharacter(type: CType): boolean {
  if (type.kind !== "integer" || type.width !== 1) return false;
  return type.builtin === "char" || type.aliases.some((alias) => /(?<!u_?)char/i.test(alias));
}

/** True for `_Bool` and for integers under a name such as `gboolean`. */
export function isBoolean(type: CType): boolean {
  return type.kind === "integer" && [type.builtin, ...type.aliases].some((name) => /bool/i.test(name));
}

/** Declares `name` with this type, without a `const` on the variable itself. */
export function declare(type: CType, name: string): string {
  const { spelling } = type;
  if (spelling.includes("(")) return `__typeof__(${spelling}) ${name}`;
  const star = spelling.lastIndexOf("*");
  if (star >= 0) return `${spelling.slice(0, star + 1)}${name}`;
  return `${spelling.replace(QUALIFIERS, "").trim()} ${name}`;
}
