import { hash } from "node:crypto";
import path from "node:path";
import { execa } from "execa";
import { assetPath } from "../../../src/workspace/locations";
import { debianSource } from "../../../test/support/third-party";

const SEED = "1";
const REPORTED = 300;
const FOR_TUNING = 1000;
const FEWEST_WORDS = 4;

export interface LibraryFunction {
  path: string;
  name: string;
  line: number;
  endLine: number;
  docstring: string;
}

export interface Query {
  text: string;
  answer: LibraryFunction;
}

/** Writes Python 3.11's standard library to `root` without its docstrings, and lists its functions. */
export async function libraryWithoutDocstrings(root: string): Promise<LibraryFunction[]> {
  const source = path.join(await debianSource("python3.11", { patched: false }), "Lib");
  const script = assetPath("bench/chat/retrieval/remove_docstrings.py");
  return JSON.parse((await execa("python3", [script, source, root])).stdout);
}

/**
 * A query is a docstring's first paragraph, if that has four words, no other function has the same, and its
 * function is no special method. In the order of a seeded hash, the first are reported and the next are for tuning.
 */
export function drawQueries(functions: LibraryFunction[]): { reported: Query[]; tuning: Query[] } {
  const all = functions.map((answer) => ({
    answer,
    text: (answer.docstring.split(/\n\s*\n/)[0] ?? "").replace(/\s+/g, " ").trim(),
    order: hash("sha256", `${SEED} ${answer.path}:${answer.line}`),
  }));
  const uses = new Map<string, number>();
  for (const { text } of all) uses.set(text, (uses.get(text) ?? 0) + 1);
  const queries = all
    .filter(
      ({ text, answer }) =>
        text.split(" ").length >= FEWEST_WORDS && uses.get(text) === 1 && !/^__\w+__$/.test(answer.name),
    )
    .sort((a, b) => a.order.localeCompare(b.order));
  return { reported: queries.slice(0, REPORTED), tuning: queries.slice(REPORTED, REPORTED + FOR_TUNING) };
}
