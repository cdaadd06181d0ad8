import path from "node:path";
import { dictionaryText } from "../../common/dictionary";
import type { PlacedDefinition } from "../preprocessed";
import { type Project, sourceText } from "../project";
import { byteListsIn, literalBytes } from "./literals";

/** A generated table has no words in it, and takes long to search. */
const MOST_LINES = 2000;
/** Messages, formats, and the file names and conditions of assertions are no part of an input. */
const NOT_INPUT = /%[\d.l]*[dsuxc]|\w \w+ \w|\w [<>!=&|]+ [\w(]|\w\.[ch](?:c|pp)?"$/;
const COMPARED_CHARACTER = /[!=]=\s*('(?:\\[^']+|[^'\\])')/g;

/** A word that code spells out, as in `s[0] == 'i' && s[1] == 'f'`. */
function spelledIn(line: string): Buffer[] {
  return line
    .split(line.includes("==") ? "||" : "&&")
    .map((part) => Buffer.concat([...part.matchAll(COMPARED_CHARACTER)].map(([, letter = ""]) => literalBytes(letter))))
    .filter((word) => word.length > 1);
}

/** A constant of four bytes, which may be a magic number in either order. */
function magicIn(body: string): Buffer[] {
  const digits = body.match(/(?<=\b0x)[\da-f]{7,8}(?=[ul]*\b)/gi) ?? [];
  return digits
    .filter((hex) => new Set(hex.toLowerCase()).size > 3)
    .flatMap((hex) => [Buffer.from(hex.padStart(8, "0"), "hex"), Buffer.from(hex.padStart(8, "0"), "hex").reverse()]);
}

/** The project's own dictionaries, in the form that libFuzzer and AFL share. */
async function statedWords(project: Project): Promise<Buffer[]> {
  const files = project.files.filter((file) => path.extname(file) === ".dict");
  const texts = await Promise.all(files.map((file) => sourceText(project, file)));
  const entries = texts.flatMap((text) => [...text.matchAll(/^[\w@ \t]*=?[ \t]*(".*")\s*$/gm)]);
  return entries.map(([, word = ""]) => literalBytes(word, "utf8"));
}

/** A libFuzzer dictionary of the short strings, byte lists and magic numbers in some code. */
export async function dictionaryOf(project: Project, code: readonly PlacedDefinition[]): Promise<string> {
  const words: Buffer[] = [];
  const magic: Buffer[] = [];
  const linesOf = new Map<string, string[]>();
  for (const { file, line, endLine, strings, kind, body } of code) {
    if (endLine - line > MOST_LINES) continue;
    const all = linesOf.get(file) ?? (await sourceText(project, file)).split("\n");
    linesOf.set(file, all);
    const lines = all.slice(line - 1, endLine);
    words.push(...strings.filter((literal) => !NOT_INPUT.test(literal)).map((literal) => literalBytes(literal)));
    if (kind === "function") magic.push(...magicIn(body));
    if (kind === "function" || lines.length < 4)
      magic.push(...byteListsIn(lines.join("\n")), ...lines.flatMap(spelledIn));
  }
  return dictionaryText([...magic, ...(await statedWords(project)), ...words]);
}
