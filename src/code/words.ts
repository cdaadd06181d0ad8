import { stemmer } from "stemmer";

const IDENTIFIER = /[\p{L}\d_]+/gu;
/** The same, several times faster, for text that has no other letters. */
const ASCII_IDENTIFIER = /\w+/g;
const BEYOND_ASCII = /[^\0-\x7f]/;
/** `XMLHttpRequest2` is `XML`, `Http`, `Request2`. Chinese and Japanese go character by character. */
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|\p{Lu}+(?!\p{Ll})\d*|\p{Lu}?\p{Ll}+\d*|\p{Lo}+|\d+/gu;
const LONGEST_WORD = 80;
const MOST_REMEMBERED = 100_000;

const FILLER = new Set(
  `a an and are as at be by can do does for from function how i in is it me of on or that the this to
   what when where which who why with`.split(/\s+/),
);

export function identifiersIn(text: string): string[] {
  return text.match(BEYOND_ASCII.test(text) ? IDENTIFIER : ASCII_IDENTIFIER) ?? [];
}

/** The words in an identifier, in lower case. */
export const wordsOf = remembering((identifier) =>
  (identifier.match(WORD) ?? []).filter((word) => word.length <= LONGEST_WORD).map((word) => word.toLowerCase()),
);

const stemOf = remembering(stemmer);

/** An identifier whole, and the stems of the words in it. */
export function termsOfIdentifier(identifier: string): string[] {
  const words = wordsOf(identifier);
  const whole = words.length > 1 && identifier.length <= LONGEST_WORD ? [stemOf(words.join(""))] : [];
  return [...whole, ...words.map(stemOf)];
}

/** The search terms of a text. */
export function termsOf(text: string): string[] {
  return identifiersIn(text).flatMap(termsOfIdentifier);
}

/** The identifiers of a question, without the words that only make it a question. */
export function tellingWords(query: string): string[] {
  const all = identifiersIn(query);
  const telling = all.filter((word) => !FILLER.has(word.toLowerCase()));
  return telling.length > 0 ? telling : all;
}

export function termsOfQuery(query: string): string[] {
  return [...new Set(tellingWords(query).flatMap(termsOfIdentifier))];
}

/** Source code uses the same few words again and again. */
export function remembering<Value>(compute: (word: string) => Value): (word: string) => Value {
  const known = new Map<string, Value>();
  return (word) => {
    let value = known.get(word);
    if (value === undefined) {
      if (known.size >= MOST_REMEMBERED) known.clear();
      // A match is a view into its text, so keeping the word itself would keep its whole file.
      const copy = ` ${word}`.slice(1);
      value = compute(copy);
      known.set(copy, value);
    }
    return value;
  };
}
