const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", a: "\x07", b: "\b", f: "\f", v: "\v" };
const STRING = String.raw`"(?:\\[\s\S]|[^"\\\n])*"`;
/** Comments, includes and characters are matched too, so that a quote in one starts no string. */
const TOKEN = new RegExp(
  [
    String.raw`/\*[\s\S]*?\*/|//.*|^[ \t]*#[ \t]*include.*|'(?:\\.|[^'\\\n])*'`,
    String.raw`R"(\w*)\(([\s\S]*?)\)\1"`,
    String.raw`(${STRING}(?:\s*${STRING})*)`,
  ].join("|"),
  "gm",
);
const BYTE = String.raw`(?:0x[\da-f]{1,2}|\d{1,3}|'(?:\\[^']+|[^'\\])')u?`;
const BYTE_LIST = new RegExp(String.raw`\{\s*(${BYTE}(?:\s*,\s*${BYTE})+)\s*,?\s*\}`, "gi");

/** The bytes that a string or character literal stands for, given with its quotes. */
export function literalBytes(literal: string, encoding: "latin1" | "utf8" = "latin1"): Buffer {
  const text = Buffer.from(literal.slice(1, -1), encoding)
    .toString("latin1")
    .replace(/\\(?:x([\da-fA-F]{1,2})|([0-7]{1,3})|u([\da-fA-F]{4})|(.|\n))/g, (_, hex, octal, point, other = "") => {
      if (point) return Buffer.from(String.fromCharCode(Number.parseInt(point, 16))).toString("latin1");
      if (hex || octal) return String.fromCharCode(hex ? Number.parseInt(hex, 16) : Number.parseInt(octal, 8));
      return other === "\n" ? "" : (ESCAPES[other] ?? other);
    });
  return Buffer.from(text, "latin1");
}

/** The strings in source as it is written. Those that stand side by side are one, as they are to the compiler. */
export function stringsIn(source: string): Buffer[] {
  return [...source.matchAll(TOKEN)].flatMap(([, , raw, joined]) => {
    if (raw !== undefined) return Buffer.from(raw);
    const parts = joined?.match(new RegExp(STRING, "g")) ?? [];
    return parts.length > 0 ? Buffer.concat(parts.map((part) => literalBytes(part, "utf8"))) : [];
  });
}

/** The lists in source that could be bytes, such as `{0x89, 'P', 'N', 'G'}`. */
export function byteListsIn(source: string): Buffer[] {
  return [...source.matchAll(BYTE_LIST)].flatMap(([, list = ""]) => {
    const items = list.match(new RegExp(BYTE, "gi")) ?? [];
    const values = items.map((item) =>
      item.startsWith("'") ? (literalBytes(item)[0] ?? 0) : Number(item.replace(/u$/i, "")),
    );
    return values.every((value) => value < 256) ? Buffer.from(values) : [];
  });
}
