// Answers a question about callers or callees from the graph, and from what a language server has said.
import path from "node:path";
import { UserError } from "../protocol/errors";
import type { CodeLocation } from "../protocol/host";
import type { CallGraph } from "./call-graph";
import { type CallNode, type Direction, treeOfUndefined, treesOf } from "./call-tree";
import { nearNames } from "./near-names";
import type { SymbolKind } from "./outline";
import type { Located } from "./project";

export const MOST_ROOTS = 10;

export type Trees = Partial<Record<Direction, CallNode[]>>;

export interface ChainRequest {
  methodName: string;
  className?: string | undefined;
  direction?: Direction | undefined;
  depth: number;
}

/** For a language server. Files here and in its answers are relative to the workspace. */
export interface ServerQuestion {
  key: string;
  symbol: CodeLocation;
  direction: Direction;
}

export type ServerAnswers = Map<string, CodeLocation[] | undefined>;

export interface Chain {
  name: string;
  definitions: number;
  trees: Trees;
  /** Why there are no trees. */
  missing?: { isCalled: boolean; nearNames: string[] };
  /** What a language server has not yet been asked, nearest the root first. */
  questions: ServerQuestion[];
}

export function chainOf(graph: CallGraph, request: ChainRequest, answers: ServerAnswers): Chain {
  const { methodName, className, direction, depth } = request;
  const { name, owner } = splitName(methodName, graph);
  const definitions = definitionsOf(graph, name, className || owner);
  const chain: Chain = { name, definitions: definitions.length, trees: {}, questions: [] };
  const optionsFor = (way: Direction) => ({
    graph,
    direction: way,
    depth,
    askServer({ file, symbol }: Located) {
      const key = `${way} ${file.path}:${symbol.nameLine} ${symbol.name}`;
      const place = { name: symbol.name, file: file.path, line: symbol.nameLine };
      if (!answers.has(key)) chain.questions.push({ key, symbol: place, direction: way });
      return answers.get(key)?.flatMap((found) => definitionsAt(found, graph));
    },
  });

  if (definitions.length > 0) {
    for (const way of direction ? [direction] : (["callers", "callees"] as const)) {
      chain.trees[way] = treesOf(definitions.slice(0, MOST_ROOTS), optionsFor(way));
    }
    return chain;
  }
  const calls = graph.callsNamed(name).filter(({ call }) => !owner || call.qualifier === owner);
  if (calls.length > 0 && direction !== "callees") {
    chain.trees.callers = [treeOfUndefined(methodName, calls, optionsFor("callers"))];
  } else chain.missing = { isCalled: calls.length > 0, nearNames: nearNames(name, graph.names()) };
  return chain;
}

/** Accepts `ns::Class::method`, `Class.method` and `function()`. */
function splitName(written: string, graph: CallGraph): { name: string; owner: string | undefined } {
  if (graph.named(written).length > 0) return { name: written, owner: undefined };
  const parts = written.replace(/(?<!operator)\s*\([^()]*\)$/, "").split(/::|\./);
  return { name: parts.pop() || written, owner: parts.join(".") || undefined };
}

function definitionsOf(graph: CallGraph, name: string, owner: string | undefined): Located[] {
  const ofKinds = (...kinds: SymbolKind[]) => graph.named(name).filter(({ symbol }) => kinds.includes(symbol.kind));
  // A macro or a class that shares a function's name only renames or constructs it.
  const functions = ofKinds("function", "method", "module");
  const named =
    functions.length > 0 ? functions : ofKinds("class", "struct", "macro").map((found) => graph.entryOf(found));
  if (!owner || named.length === 0) return named;
  const scope = `.${owner.replaceAll("::", ".")}`;
  const inScope = named.filter(({ symbol }) => `.${symbol.scopes.join(".")}`.endsWith(scope));
  const inFile = named.filter(({ file }) => {
    const { dir, name: stem } = path.posix.parse(file.path);
    return [file.path, `${dir}/${stem}`, dir].some((place) => `/${place}`.endsWith(`/${owner}`));
  });
  if (inScope.length > 0 || inFile.length > 0) return inScope.length > 0 ? inScope : inFile;
  const places = named.slice(0, MOST_ROOTS).map(({ file, symbol }) => `${symbol.qualifiedName} in ${file.path}`);
  throw new UserError(`${owner} defines no ${name}. Give one of these as className, or none: ${places.join(", ")}.`);
}

/** What a language server means by a place. Only what is in the index counts, so no withheld file is named. */
function definitionsAt(found: CodeLocation, graph: CallGraph): Located[] {
  // Some servers add the signature, as in `read(int) : byte`.
  const named = graph.named(splitName(found.name.replace(/(?<=\))\s*: .*$/, ""), graph).name);
  const exact = named.findLast(
    ({ file, symbol }) => file.path === found.file && symbol.line <= found.line && found.line <= symbol.endLine,
  );
  if (exact) return [exact];
  // A server may point at the declaration in a header, which is not indexed.
  return named.length === 1 ? named : [];
}
