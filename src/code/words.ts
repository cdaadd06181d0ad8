import { stemmer } from "stemmer";

const IDENTIFIER = /[\p{L}\d_]+/gu;
/** `XMLHttpRequest2` is `XML`, `Http`, `Request2`. Chinese and Japanese go character by character. */
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|\p{Lu}+(?!\p{Ll})\d*|\p{Lu}?\p{Ll}+\d*|\p{Lo}+|\d+/gu;
const LONGEST_IDENTIFIER = 80;
const MOST_REMEMBERED = 100_000;

const FILLER = new Set(
  `a an and are as at be by can do does for from function how i in is it me of on or that the this to
   what when where which who why with`.split(/\s+/),
);

const remembered = new Map<string, string[]>();

/** The search terms of a text: each identifier whole, and the stems of the words in it. */
export function termsOf(text: string): string[] {
  return (text.match(IDENTIFIER) ?? []).flatMap(termsOfIdentifier);
}

/** The terms of a question, without the words that only make it a question. */
export function termsOfQuery(query: string): string[] {
  const telling = (query.match(IDENTIFIER) ?? []).filter((word) => !FILLER.has(word.toLowerCase()));
  return [...new Set(termsOf(telling.length > 0 ? telling.join(" ") : query))];
}

function termsOfIdentifier(identifier: string): string[] {
  const known = remembered.get(identifier);
  if (known) return known;
  if (remembered.size >= MOST_REMEMBERED) remembered.clear();

  const words = (identifier.match(WORD) ?? []).map((word) => word.toLowerCase());
  const whole = words.length > 1 && identifier.length <= LONGEST_IDENTIFIER ? [stemmer(words.join(""))] : [];
  const terms = [...whole, ...words.filter((word) => word.length <= LONGEST_IDENTIFIER).map(stemmer)];
  remembered.set(identifier, terms);
  return terms;
}
