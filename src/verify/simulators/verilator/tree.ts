import { posix } from "node:path";
import { z } from "zod";
import type { SourceLine } from "../../design/design";

/** A node of the tree that `--json-only` writes. Children are in array fields such as `stmtsp`. */
export type Node = { type: string; [field: string]: unknown };

export type Tree = {
  top: Node;
  /** Follows a pointer field, such as `varp` or `dtypep`. */
  target(node: Node, field: string): Node | undefined;
  placeOf(node: Node): SourceLine;
  nodes: Node[];
};

// The tree can hold millions of nodes, so only its root is checked; the accessors check the rest.
const rootSchema = z.looseObject({ type: z.literal("NETLIST") });
const metaSchema = z.object({ files: z.record(z.string(), z.object({ filename: z.string() })) });

export function parseTree(treeJson: string, metaJson: string): Tree {
  const root = rootSchema.parse(parseJson(treeJson));
  const { files } = metaSchema.parse(parseJson(metaJson));
  const nodes = descendants(root);
  const byAddress = new Map(nodes.map((node) => [text(node, "addr"), node]));
  const top = children(root, "modulesp").find((node) => node.type === "MODULE");
  if (!top) throw new Error("Verilator's tree has no top module.");
  return {
    top,
    nodes,
    target: (node, field) => byAddress.get(text(node, field)),
    placeOf(node) {
      const [file = "", line] = text(node, "loc").split(/[,:]/);
      return { file: cleanPath(files[file]?.filename ?? ""), line: Number(line) };
    },
  };
}

/** Verilator writes bytes outside ASCII as octal escapes, which JSON does not have. */
function parseJson(json: string): unknown {
  const mended = json.replace(/\\\\|(?:\\[0-3][0-7]{2})+/g, (escapes) => {
    if (escapes === "\\\\") return escapes;
    const bytes = escapes.split("\\").slice(1);
    const decoded = Buffer.from(bytes.map((octal) => Number.parseInt(octal, 8))).toString();
    return JSON.stringify(decoded).slice(1, -1);
  });
  return JSON.parse(mended);
}

export function cleanPath(path: string): string {
  return posix.normalize(path);
}

export function text(node: Node | undefined, field: string): string {
  const value = node?.[field];
  return typeof value === "string" ? value : "";
}

/** The children in one field, or in all of them. */
export function children(node: Node | undefined, field?: string): Node[] {
  if (!node) return [];
  const values = field ? [node[field]] : Object.values(node);
  return values.flatMap((value) => (Array.isArray(value) ? value : []));
}

export function child(node: Node | undefined, field: string): Node | undefined {
  return children(node, field)[0];
}

/** The node and everything below it. */
export function descendants(node: Node): Node[] {
  const found = [node];
  for (const each of found) {
    for (const below of children(each)) found.push(below);
  }
  return found;
}

/** The value of a CONST node. Strings and reals come back as Verilator prints them. */
export function constantValue(node: Node | undefined): bigint | string {
  const literal = text(node, "name");
  const [, width, signed, base, digits] = /^(\d+)'(s?)([hb])([\da-f_]+)$/.exec(literal) ?? [];
  if (!digits) return literal.replace(/^\\"|\\"$/g, "");
  const value = BigInt(`0${base === "h" ? "x" : "b"}${digits.replaceAll("_", "")}`);
  return signed ? BigInt.asIntN(Number(width), value) : value;
}
