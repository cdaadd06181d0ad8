import type { CallGraph, Edge } from "./call-graph";
import { isSupporting } from "./file-roles";
import type { CodeSymbol, SymbolKind } from "./outline";
import type { Located } from "./project";

export type Direction = "callers" | "callees";

/** One entry of a call tree or an instance hierarchy. */
export interface CallNode {
  name: string;
  kind?: SymbolKind;
  /** Other files cannot call it: `static` in C. */
  fileLocal?: boolean;
  /** Where it is defined. Absent for top-level code, and for what the workspace does not define. */
  path?: string;
  line?: number;
  /** The calls or instances that tie it to its parent. */
  sites: { path: string; line: number; instance?: string }[];
  /** Only a name ties it to its parent. */
  byName: boolean;
  /** Why it is not expanded: it is its own ancestor, is expanded elsewhere, or the tree is full. */
  stop?: "cycle" | "repeated" | "limit";
  /** The definitions that its name could mean, when there are too many to follow. */
  candidates?: string[];
  /** Names that it calls or instantiates and that lead to no definition. */
  unresolved?: string[];
  /** Definitions of its macros that are not followed, since nothing in the workspace turns their switch on. */
  switchedOff?: string[];
  children: CallNode[];
}

export interface TreeOptions {
  graph: CallGraph;
  direction: Direction;
  depth: number;
  /** A language server's answer for one symbol, where there is one. */
  askServer(symbol: Located): Located[] | undefined;
}

const MAX_NODES = 1000;
const MOST_GUESSES = 3;

interface Link {
  node: CallNode;
  target?: Located;
}

interface Pending extends Link {
  level: number;
  ancestors: CodeSymbol[];
}

/** A tree for each of the given definitions. */
export function treesOf(roots: Located[], options: TreeOptions): CallNode[] {
  const links = roots.map((root) => linkTo(root));
  grow(links, 0, options);
  return links.map(({ node }) => node);
}

/** The callers of a name that the workspace uses but does not define, such as `malloc`. */
export function treeOfUndefined(name: string, calls: Edge[], options: TreeOptions): CallNode {
  const links = callerLinks(calls.map((edge) => ({ ...edge, byName: edge.call.form === "member" })));
  grow(links, 1, options);
  return { name, sites: [], byName: false, children: links.map(({ node }) => node) };
}

/** Breadth first, so that a symbol is expanded where it is nearest to the root. */
function grow(links: Link[], level: number, options: TreeOptions): void {
  const queue: Pending[] = links.map((link) => ({ ...link, level, ancestors: [] }));
  const expanded = new Map<CodeSymbol, CallNode>();
  for (const { node, target, level, ancestors } of queue) {
    if (!target) continue;
    const { symbol } = target;
    // A macro is no step of its own: its calls happen in the function that uses it.
    const step = symbol.kind === "macro" && level > 0 ? 0 : 1;
    // Following a guess would fill the tree with calls that may have nothing to do with the root.
    const isDoubtful = node.byName && level > 1;
    if (ancestors.includes(symbol)) node.stop = "cycle";
    else if (level + step > options.depth || isDoubtful) continue;
    else if (expanded.has(symbol)) node.stop = expanded.get(symbol)?.children.length ? "repeated" : undefined;
    else if (queue.length > MAX_NODES) node.stop = "limit";
    else {
      expanded.set(symbol, node);
      const children = expand(node, target, options);
      node.children = children.map((child) => child.node);
      for (const child of children) queue.push({ ...child, level: level + step, ancestors: [...ancestors, symbol] });
    }
  }
}

function expand(node: CallNode, target: Located, { graph, direction, askServer }: TreeOptions): Link[] {
  const { kind } = target.symbol;
  const answer = kind === "function" || kind === "method" ? askServer(target) : undefined;
  const all = direction === "callers" ? graph.callers(target) : graph.callees(target);
  const edges = kind === "module" ? all.filter(({ call }) => call.form === "instance") : all;
  if (direction === "callers") return withServerAnswer(callerLinks(edges), answer);

  const unresolved = edges.filter(({ targets }) => targets.length === 0).map(writtenName);
  if (unresolved.length > 0) node.unresolved = [...new Set(unresolved)];
  const switchedOff = edges.flatMap((edge) => edge.switchedOff ?? []).map((macro) => withSwitches(macro, graph));
  if (switchedOff.length > 0) node.switchedOff = [...new Set(switchedOff)];
  return withServerAnswer(calleeLinks(edges, answer), answer);
}

function callerLinks(edges: Edge[]): Link[] {
  const links = new Map<unknown, Link>();
  for (const edge of edges) {
    const { caller, file } = edge;
    addEdge(links, caller ?? file, edge, () => (caller ? linkTo({ file, symbol: caller }) : unplaced("(top level)")));
  }
  // The product's own code comes before its tests, and what is certain before guesses.
  const rank = ({ node }: Link) => (isSupporting(node.sites[0]?.path ?? "") ? 2 : 0) + (node.byName ? 1 : 0);
  return [...links.values()].sort((a, b) => rank(a) - rank(b));
}

function calleeLinks(edges: Edge[], answer: Located[] | undefined): Link[] {
  const links = new Map<unknown, Link>();
  for (const edge of edges) {
    if (edge.byName && edge.targets.length > MOST_GUESSES && !answer?.length) {
      const candidates = edge.targets.map(
        ({ file, symbol }) => `${symbol.qualifiedName} ${file.path}:${symbol.nameLine}`,
      );
      addEdge(links, edge.call.name, edge, () => unplaced(edge.call.name, candidates));
    } else {
      for (const target of edge.targets) addEdge(links, target.symbol, edge, () => linkTo(target));
    }
  }
  return [...links.values()];
}

function addEdge(links: Map<unknown, Link>, key: unknown, { call, file, byName }: Edge, create: () => Link): void {
  const link = links.get(key) ?? create();
  const { sites } = link.node;
  link.node.byName = byName && (link.node.byName || sites.length === 0);
  const instance = call.form === "instance" ? call.qualifier : undefined;
  if (instance || sites.at(-1)?.line !== call.line) sites.push({ path: file.path, line: call.line, instance });
  links.set(key, link);
}

/**
 * A server that names anything settles the guesses and adds what was missed. Certain links stay,
 * since a server sees one configuration and may still be indexing.
 */
function withServerAnswer(links: Link[], answer: Located[] | undefined): Link[] {
  if (!answer?.length) return links;
  const confirmed = new Map(answer.map((found) => [found.symbol, found]));
  const kept = links.filter(({ node, target }) => (target && confirmed.delete(target.symbol)) || !node.byName);
  for (const { node } of kept) node.byName = false;
  return [...kept, ...[...confirmed.values()].map((found) => linkTo(found))];
}

function linkTo(target: Located): Link {
  const { qualifiedName: name, kind, fileLocal, nameLine: line } = target.symbol;
  return {
    target,
    node: { name, kind, fileLocal, path: target.file.path, line, sites: [], byName: false, children: [] },
  };
}

function unplaced(name: string, candidates?: string[]): Link {
  return { node: { name, candidates, sites: [], byName: false, children: [] } };
}

function withSwitches({ file, symbol }: Located, graph: CallGraph): string {
  const switches = symbol.needs?.filter((name) => !graph.mayDefine(name)) ?? [];
  return `${symbol.name} at ${file.path}:${symbol.nameLine} with ${switches.join(" and ")}`;
}

function writtenName({ call: { form, qualifier = "", name } }: Edge): string {
  if (form === "member") return `${qualifier}.${name}`;
  return form === "scoped" ? `${qualifier}::${name}` : name;
}
