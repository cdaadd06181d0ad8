import type { Port } from "../../design/design";
import { child, children, constantValue, type Node, type Tree, text } from "./tree";

export type Shape = Pick<Port, "width" | "signed" | "dimensions" | "legalValues">;

const NOT_BITS = new Set(["real", "string", "chandle", "event"]);

/** The shape of a variable or expression; undefined where it is not made of bits. */
export function shapeOf(tree: Tree, node: Node): Shape | undefined {
  return shapeOfType(tree, tree.target(node, "dtypep"));
}

function shapeOfType(tree: Tree, type: Node | undefined): Shape | undefined {
  if (!type) return undefined;
  const signed = type.signed === true;
  if (type.type === "BASICDTYPE") {
    if (NOT_BITS.has(text(type, "keyword"))) return undefined;
    return { width: length(text(type, "range")), signed, dimensions: [] };
  }
  if (type.type === "STRUCTDTYPE" || type.type === "UNIONDTYPE") {
    if (type.packed !== true) return undefined;
    const widths = children(type, "membersp").map((member) => shapeOf(tree, member)?.width ?? 0);
    const sum = widths.reduce((total, width) => total + width, 0);
    return { width: type.type === "UNIONDTYPE" ? Math.max(...widths) : sum, signed, dimensions: [] };
  }
  // A type that is a parameter points at its value.
  if (type.type === "PARAMTYPEDTYPE") return shapeOf(tree, type);
  const inner = shapeOfType(tree, tree.target(type, "refDTypep"));
  if (!inner) return undefined;
  const count = length(text(type, "declRange"));
  switch (type.type) {
    case "PACKARRAYDTYPE":
      return { width: inner.width * count, signed, dimensions: [] };
    case "UNPACKARRAYDTYPE":
      return { ...inner, dimensions: [count, ...inner.dimensions] };
    case "ENUMDTYPE": {
      const items = children(type, "itemsp").map((item) => constantValue(child(item, "valuep")));
      const legalValues = items.map((value) =>
        typeof value === "bigint" ? Number(BigInt.asUintN(inner.width, value)) : Number.NaN,
      );
      return { ...inner, legalValues: legalValues.filter(Number.isSafeInteger) };
    }
    case "REFDTYPE":
    case "CONSTDTYPE":
      return inner;
    default:
      return undefined;
  }
}

/** The number of positions in a range such as `[7:0]`. No range is one bit. */
function length(range: string): number {
  const [left = 0, right = 0] = (range.match(/-?\d+/g) ?? []).map(Number);
  return Math.abs(left - right) + 1;
}

/** The indexes of an array of instances or of interface ports, from left to right. */
export function indexesOf(tree: Tree, node: Node): number[] | undefined {
  const range = child(node, "rangep");
  const declared = text(tree.target(node, "dtypep"), "declRange").match(/-?\d+/g) ?? [];
  const ends = range ? ["leftp", "rightp"].map((end) => constantValue(child(range, end))) : declared;
  const [left, right] = ends.map(Number);
  if (left === undefined || right === undefined) return undefined;
  return Array.from({ length: Math.abs(left - right) + 1 }, (_, step) => left + step * Math.sign(right - left));
}
