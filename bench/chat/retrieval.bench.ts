// Finds functions of Python's standard library from their docstrings, which have been removed from it.
import { readFileSync } from "node:fs";
import path from "node:path";
import { CodeIndex } from "../../src/code/code-index";
import type { EmbeddingHost } from "../../src/code/embedding/embedder";
import { assetPath } from "../../src/workspace/locations";
import { Workspace } from "../../src/workspace/workspace";
import type { Benchmark } from "../figures";
import { bm25 } from "./retrieval/bm25";
import { drawQueries, type LibraryFunction, libraryWithoutDocstrings, type Query } from "./retrieval/library";

const TOP = 10;
/** The model and the vectors stay here, since embedding the library takes minutes. */
const FOLDER = assetPath(".cache/bench/retrieval");

const WITH_LOCAL_MODEL: EmbeddingHost = {
  settings: () => ({ search: { embeddings: "local", waitSeconds: 600 } }),
  apiKey: async () => undefined,
  approve: async () => ({ answer: "rejected" }),
};

/** It ranks the functions alone, which is easier than the product's task. */
function foundByBm25(root: string, functions: LibraryFunction[], queries: Query[]): number {
  const files = [...new Set(functions.map((found) => found.path))];
  const lines = new Map(files.map((file) => [file, readFileSync(path.join(root, file), "utf8").split("\n")]));
  const search = bm25(
    functions.map(
      ({ path, line, endLine }) =>
        lines
          .get(path)
          ?.slice(line - 1, endLine)
          .join("\n") ?? "",
    ),
  );
  return queries.filter(({ text, answer }) => search(text, TOP).some((index) => functions[index] === answer)).length;
}

async function foundBySearch(code: CodeIndex, queries: Query[], host?: EmbeddingHost): Promise<number> {
  let found = 0;
  for (const { text, answer } of queries) {
    const { hits, whyByWords } = await code.search(text, TOP, undefined, host);
    if (whyByWords) throw new Error(whyByWords);
    const same = hits.filter((hit) => hit.path === answer.path && hit.name.split(".").at(-1) === answer.name);
    if (same.some(({ line, endLine }) => line <= answer.endLine && endLine >= answer.line)) found++;
  }
  return found;
}

const benchmark: Benchmark = async () => {
  const root = path.join(FOLDER, "library");
  const functions = await libraryWithoutDocstrings(root);
  const queries = drawQueries(functions)[process.env.TUNING ? "tuning" : "reported"];
  const code = new CodeIndex(new Workspace({ roots: [root] }), FOLDER);
  try {
    await code.build({ host: WITH_LOCAL_MODEL, onProgress: (progress) => console.error(JSON.stringify(progress)) });
    const baseline = foundByBm25(root, functions, queries);
    const byWords = await foundBySearch(code, queries);
    const byBoth = await foundBySearch(code, queries, WITH_LOCAL_MODEL);
    const recall = (measure: string, found: number) => ({
      measure: `Recall@10: ${measure}`,
      value: (100 * found) / queries.length,
      unit: "%",
      detail: `${found} of ${queries.length}`,
    });
    return [
      recall("plain BM25", baseline),
      recall("words alone", byWords),
      recall("words and meaning", byBoth),
      {
        measure: "Words and meaning, above plain BM25",
        value: (100 * (byBoth - baseline)) / queries.length,
        unit: "points",
        target: { atLeast: 10 },
        detail: `among ${functions.length} functions`,
      },
    ];
  } finally {
    await code.dispose();
  }
};

export default benchmark;
