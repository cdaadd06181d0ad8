import { hash } from "node:crypto";
import path from "node:path";
import type { Chunk } from "../chunks";
import { identifiersIn, wordsOf } from "../words";

/** A local model takes about a millisecond a word. */
const MOST_WORDS = 26;
const MOST_WORDS_OF_PROSE = 64;
const MOST_WORDS_OF_DOC = 24;
const CHARACTERS_READ = 1200;

/** Words that most definitions have, and that so say nothing of one. */
const SYNTAX = new Set(
  `and as assign auto begin bool break case char class cls const continue def define do elif else end endif fn for func
   function if in input int is let logic module mut nil none not null or output override pass private protected pub
   public reg return self static struct the this try unsigned var void wire`.split(/\s+/),
);

/**
 * The text that stands for a chunk before an embedding model: its name, its file's, the start of its
 * comment, and the first distinct words of its code. Punctuation and repeats would cost time and add little.
 */
export function gistOf(file: string, { name, kind, doc, body }: Chunk): string {
  const title = wordsIn(name);
  if (kind === "section") return [...title, ...wordsIn(body).slice(title.length, MOST_WORDS_OF_PROSE)].join(" ");

  const head = [...wordsIn(path.posix.parse(file).name), ...title];
  const comment = wordsIn(doc).slice(0, MOST_WORDS_OF_DOC);
  const seen = new Set([...head, ...comment]);
  const code: string[] = [];
  for (const identifier of identifiersIn(body.slice(0, CHARACTERS_READ))) {
    if (head.length + code.length >= MOST_WORDS) break;
    for (const word of wordsOf(identifier)) {
      if (word.length < 2 || seen.has(word) || SYNTAX.has(word) || /^\d/.test(word)) continue;
      seen.add(word);
      code.push(word);
    }
  }
  return `${head.join(" ")}: ${[...comment, ...code].join(" ")}`;
}

/** What a gist's vector is stored under: 52 bits of its hash. */
export function keyOfGist(gist: string): number {
  return Number.parseInt(hash("sha1", gist).slice(0, 13), 16);
}

function wordsIn(text: string): string[] {
  return text ? identifiersIn(text.slice(0, CHARACTERS_READ)).flatMap(wordsOf) : [];
}
