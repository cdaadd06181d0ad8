import { withoutTemplateArguments } from "./cpp/names";
import { splitList } from "./outline";

type Shape =
  | { kind: "void" | "float" | "unknown" }
  | { kind: "integer"; width: number; builtin: string }
  | { kind: "enum" | "record"; tag: string }
  /** A class of the C++ library: `std::vector<int>` has the name `vector`. */
  | { kind: "standard"; name: string; of: CType[] }
  | { kind: "pointer"; to: CType }
  | { kind: "array"; of: CType; length: number | undefined }
  | { kind: "function"; returns: CType; parameters: CType[]; variadic: boolean };

/** A C or C++ type with its typedefs resolved. */
export type CType = Shape & {
  /** As the source writes it, fit for a declaration. */
  spelling: string;
  /** The typedef names passed on the way, outermost first. */
  aliases: string[];
  isConst: boolean;
  /** Set for a reference, which in all else is described as the type that it refers to. */
  reference?: "&" | "&&";
};

const QUALIFIERS = /\b(?:const|volatile|restrict|__restrict|_Nonnull|_Nullable)\b/g;
const INTEGER = /^(?:(?:unsigned|signed|char|short|int|long|_Bool|bool|wchar_t|char(?:8|16|32)_t|std::byte)\s*)+$/;

/** Parses a type as clang prints it. `typedefs` maps each typedef name to the type that it stands for. */
export function parseType(printed: string, typedefs: Pick<ReadonlyMap<string, string>, "get">): CType {
  const spelling = printed.replace(/\s*__attribute__\(\(.*\)\)/, "").trim();
  // Clang names an anonymous type by its place, in brackets that would read as a parameter list.
  const named = spelling.replace(/(?:\w+::)*\((?:unnamed|anonymous)\b.*?:(\d+):(\d+)\)/g, "unnamed_$1_$2");
  const { text, lists } = hideTemplateArguments(named);
  const parse = (inner: string) =>
    parseType(
      inner.replace(/<(\d+)>/g, (_, index: string) => `<${lists[Number(index)]}>`),
      typedefs,
    );
  const typed = (shape: Shape, qualifiers = ""): CType => ({
    ...shape,
    spelling,
    aliases: [],
    isConst: /\bconst\b/.test(qualifiers),
  });

  const trailing = /^auto (\(.*\))[^()]* -> (.*)$/.exec(text);
  if (trailing) return parse(`${trailing[2]} ${trailing[1]}`);
  const qualifiers = /(?<=\))(?: (?:const|volatile|&&?|noexcept(?:\(.*\))?|throw\([^()]*\)))+$/.exec(text);
  if (qualifiers) return { ...parse(text.slice(0, qualifiers.index)), spelling };
  const referred = /^(.*?)\s*(&&?)$/.exec(text);
  if (referred) return { ...parse(referred[1] ?? ""), reference: referred[2] === "&" ? "&" : "&&" };
  if (/^[^(]*\((?:&|[\w:]+::\*)/.test(text)) return typed({ kind: "unknown" });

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

  const name = withoutTemplateArguments(text).replace(QUALIFIERS, "").replace("typename ", "").trim();
  if (name.startsWith("std::") && !INTEGER.test(name) && typedefs.get(name) === undefined) {
    const of = splitList(lists[0] ?? "", { ofTypes: true }).map((item) => parseType(item, typedefs));
    return typed({ kind: "standard", name: name.replace(/^std::|__\w+::|basic_/g, ""), of }, text);
  }
  const aliased = typedefs.get(name);
  if (aliased === undefined || aliased === name) return typed(baseShape(name), text);
  // Without its own entry, a typedef that leads back to itself ends as an unknown type.
  const resolved = parseType(aliased, { get: (other) => (other === name ? undefined : typedefs.get(other)) });
  return {
    ...resolved,
    spelling,
    aliases: [name, ...resolved.aliases],
    isConst: resolved.isConst || /\bconst\b/.test(text),
  };
}

/** Puts a number in place of each outermost list of template arguments, whose brackets and stars are not the type's own. */
function hideTemplateArguments(type: string): { text: string; lists: string[] } {
  const lists: string[] = [];
  let [text, depth, start] = ["", 0, 0];
  for (let at = 0; at < type.length; at++) {
    if (depth === 0) text += type[at];
    if (type[at] === "<" && depth++ === 0) start = at + 1;
    if (type[at] === ">" && depth > 0 && --depth === 0) text += `${lists.push(type.slice(start, at)) - 1}>`;
  }
  return { text, lists };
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
  if (/\bchar8?(?:_t)?\b|bool|byte/i.test(name)) return 1;
  if (/short|16/.test(name)) return 2;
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
  return type.kind === "void" || (type.kind === "integer" && type.width === 1 && !/bool/i.test(type.builtin));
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
  if (withoutTemplateArguments(spelling).includes("(")) return `__typeof__(${spelling}) ${name}`;
  const plain = unqualified(type);
  return plain.endsWith("*") ? plain + name : `${plain} ${name}`;
}

/** The spelling of a type without its own `const`. */
export function unqualified({ spelling }: CType): string {
  const star = spelling.lastIndexOf("*");
  if (/[()]$/.test(spelling)) return spelling;
  if (star > spelling.lastIndexOf(">")) return spelling.slice(0, star + 1);
  return spelling.replace(/^(?:(?:const|volatile) )+|(?: (?:const|volatile|restrict|__restrict))+$/g, "");
}

/** The spelling of a type as a parameter has it. */
export function fullSpelling({ spelling, reference }: CType): string {
  return reference ? `${spelling} ${reference}` : spelling;
}

/** The type of the object that a parameter stands for, whether it is passed by pointer, by reference or by value. */
export function objectType(type: CType): CType {
  return pointee(type) ?? type;
}

/** True if the callee can change the caller's object through a parameter of this type. */
export function isWritable(type: CType): boolean {
  return !objectType(type).isConst && (type.kind === "pointer" || type.reference === "&");
}
