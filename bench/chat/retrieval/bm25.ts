// The baseline: Okapi BM25 with Lucene's constants.
const K1 = 1.2;
const B = 0.75;

/** Identifiers are split into their words, without which BM25 would be a straw man on code. */
function tokens(text: string): string[] {
  return (text.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g) ?? []).map((word) => word.toLowerCase());
}

/** Returns a function that gives the numbers of the documents that best match a query. */
export function bm25(documents: string[]): (query: string, count: number) => number[] {
  const words = documents.map(tokens);
  const averageLength = words.reduce((sum, { length }) => sum + length, 0) / words.length;
  const postings = new Map<string, Map<number, number>>();
  for (const [document, list] of words.entries()) {
    for (const word of list) {
      const counts = postings.get(word) ?? new Map<number, number>();
      postings.set(word, counts.set(document, (counts.get(document) ?? 0) + 1));
    }
  }

  return (query, count) => {
    const scores = new Map<number, number>();
    for (const word of new Set(tokens(query))) {
      const counts = postings.get(word) ?? new Map<number, number>();
      const rarity = Math.log(1 + (documents.length - counts.size + 0.5) / (counts.size + 0.5));
      for (const [document, frequency] of counts) {
        const dilution = 1 - B + (B * (words[document]?.length ?? 0)) / averageLength;
        scores.set(
          document,
          (scores.get(document) ?? 0) + (rarity * frequency * (K1 + 1)) / (frequency + K1 * dilution),
        );
      }
    }
    return [...scores]
      .sort((a, b) => b[1] - a[1])
      .slice(0, count)
      .map(([document]) => document);
  };
}
