import path from "node:path";
import type { MentionOffer } from "../../protocol/mentions";
import type { ReadingContext } from "../tools/reading-tools";

const MOST_OF_A_KIND = 8;
/** A shorter query matches too many symbols to be worth indexing the workspace for. */
const SHORTEST_SYMBOL_QUERY = 2;

/** The files whose path has `query` in it: those whose name begins with it first, and then the shortest. */
export async function fileOffers({ workspace }: ReadingContext, query: string): Promise<MentionOffer[]> {
  const wanted = query.toLowerCase();
  const rank = (file: string) => (path.posix.basename(file).toLowerCase().startsWith(wanted) ? 0 : 1);
  return (await workspace.listFiles())
    .filter((file) => file.toLowerCase().includes(wanted))
    .sort((a, b) => rank(a) - rank(b) || a.length - b.length)
    .slice(0, MOST_OF_A_KIND)
    .map((file) => ({
      kind: "file",
      label: path.posix.basename(file),
      detail: path.posix.dirname(file).replace(/^\.$/, ""),
      name: file,
    }));
}

export async function symbolOffers({ code }: ReadingContext, query: string): Promise<MentionOffer[]> {
  if (query.length < SHORTEST_SYMBOL_QUERY) return [];
  return (await code.findSymbols(query, MOST_OF_A_KIND)).map(({ qualifiedName, path: file, line }) => ({
    kind: "symbol",
    label: qualifiedName,
    detail: `${file}:${line}`,
    name: `${file}#${qualifiedName}`,
  }));
}
