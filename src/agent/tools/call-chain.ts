import path from "node:path";
import { z } from "zod";
import type { CallGraph } from "../../code/call-graph";
import { type Direction, treeOfUndefined, treesOf } from "../../code/call-tree";
import type { SymbolKind } from "../../code/outline";
import type { Located } from "../../code/resolve";
import { UserError } from "../../protocol/errors";
import { defineTool } from "../tool";
import { describeTrees, type Trees } from "./call-chain-text";
import type { CodeToolContext } from "./context";
import { didYouMean, nearNames, skippedNote } from "./suggestions";

const MOST_ROOTS = 10;
/** A language server takes its time over each symbol, so it is asked about those nearest the root. */
const MOST_SERVER_QUESTIONS = 25;

export const callChain = defineTool({
  name: "call_chain",
  description:
    "Show the tree of a function's callers or callees, with locations. For a Verilog module: where it is instantiated (callers), or the instances in it (callees).",
  parameters: z.object({
    methodName: z.string().trim().min(1).max(500).describe("A function, method or module"),
    className: z.string().trim().optional().describe("Its class, namespace or file, if the name is not unique"),
    direction: z.enum(["callers", "callees"]).optional().describe("Both by default"),
    depth: z.number().int().min(1).max(20).default(3),
  }),
  async run({ methodName, className, direction, depth }, context: CodeToolContext, { signal }) {
    const { graph, skipped } = await context.code.callGraph(signal);
    const { name, owner } = splitName(methodName, graph);
    const definitions = definitionsOf(graph, name, className || owner);
    const optionsFor = (way: Direction) => ({
      graph,
      direction: way,
      depth,
      askServer: server(context, graph, way, signal),
    });

    const trees: Trees = {};
    if (definitions.length > 0) {
      for (const way of direction ? [direction] : (["callers", "callees"] as const)) {
        trees[way] = await treesOf(definitions.slice(0, MOST_ROOTS), optionsFor(way));
      }
    } else {
      const calls = graph.callsNamed(name).filter(({ call }) => !owner || call.qualifier === owner);
      if (calls.length === 0 || direction === "callees") throw notDefined(name, calls.length > 0, graph, skipped);
      const root = await treeOfUndefined(methodName, calls, optionsFor("callers"));
      trees.callers = [root];
    }

    const crowd = `${name} has ${definitions.length} definitions; the first ${MOST_ROOTS} are shown. Choose with className.`;
    const notes = [...(definitions.length > MOST_ROOTS ? [crowd] : []), ...skippedNote(skipped)];
    return { success: true, ...describeTrees(trees, notes), data: { ...trees, skipped } };
  },
});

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
  const named = functions.length > 0 ? functions : ofKinds("class", "struct", "macro");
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

function notDefined(name: string, isCalled: boolean, graph: CallGraph, skipped: string[]): UserError {
  const advice = isCalled
    ? 'It is used here, so direction "callers" works.'
    : didYouMean(nearNames(name, graph.names()), "Look for it with semantic_search or grep_file.");
  return new UserError(
    [`No function or module named ${name} is defined in the workspace. ${advice}`, ...skippedNote(skipped)].join("\n"),
  );
}

/** Asks the editor's language server. Only what is in the index counts, so no withheld file is named. */
function server({ host, workspace }: CodeToolContext, graph: CallGraph, direction: Direction, signal: AbortSignal) {
  let questions = 0;
  return async ({ file, symbol }: Located): Promise<Located[] | undefined> => {
    signal.throwIfAborted();
    if (++questions > MOST_SERVER_QUESTIONS) return undefined;
    const place = { name: symbol.name, file: workspace.absolute(file.path), line: symbol.nameLine };
    const answer = await host.callHierarchy?.(place, direction).catch(() => undefined);
    return answer?.flatMap((found) => {
      const named = graph.named(splitName(found.name, graph).name);
      const inFile = named.filter(
        (candidate) => candidate.file.path === workspace.relative(workspace.absolute(found.file)),
      );
      const exact = inFile.findLast(({ symbol: { line, endLine } }) => line <= found.line && found.line <= endLine);
      // A server may point at the declaration in a header, which is not indexed.
      const declared = named.length === 1 && workspace.contains(workspace.absolute(found.file));
      return exact ?? (declared ? named : []);
    });
  };
}
