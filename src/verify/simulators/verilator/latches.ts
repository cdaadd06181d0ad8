import type { LintWarning } from "../../design/design";
import { shapeOf } from "./data-types";
import { isTemporary, portDirection } from "./read-netlist";
import { child, children, constantValue, descendants, type Node, type Tree, text } from "./tree";

/**
 * Variables that combinational code assigns on only some of its paths, and so must remember.
 * Verilator's lint sees a missing `else`, but seldom a missing case, and never a value that is fed back.
 */
export function findLatches(tree: Tree): LintWarning[] {
  const reads = tree.nodes.filter(({ access }) => access === "RD");
  const readers = new Map<Node | undefined, number>();
  for (const read of reads) readers.set(tree.target(read, "varp"), (readers.get(tree.target(read, "varp")) ?? 0) + 1);

  return tree.nodes.filter(isCombinational).flatMap((block) => {
    const inside = descendants(block);
    const always = alwaysAssigned(tree, children(block, "stmtsp"));
    const readHere = (variable: Node) =>
      inside.filter((node) => node.access === "RD" && tree.target(node, "varp") === variable).length;
    // A variable that nothing else reads is only the block's scratch paper.
    const isSeen = (variable: Node) => portDirection(variable) || (readers.get(variable) ?? 0) > readHere(variable);
    return [...assignedIn(tree, inside)]
      .filter((variable) => !always.has(variable) && !isTemporary(variable) && isSeen(variable))
      .map((variable) => ({
        ...tree.placeOf(block),
        code: "LATCH",
        message: `Latch inferred for signal '${text(variable, "name")}': some path through this block does not assign it`,
      }));
  });
}

function isCombinational(node: Node): boolean {
  if (node.type !== "ALWAYS" || node.keyword === "always_latch") return false;
  return children(child(node, "sentreep"), "sensesp").every(({ edgeType }) => !/^(POS|NEG|BOTH)/.test(`${edgeType}`));
}

function assignedIn(tree: Tree, nodes: Node[]): Set<Node> {
  return new Set(nodes.filter(({ access }) => access === "WR").flatMap((node) => tree.target(node, "varp") ?? []));
}

/** A loop is taken to run, and part of a variable to be all of it, so that a doubt raises no warning. */
function alwaysAssigned(tree: Tree, statements: Node[]): Set<Node> {
  return new Set(
    statements.flatMap((node) => {
      if (node.access === "WR") return tree.target(node, "varp") ?? [];
      if (node.type.startsWith("ASSIGN") && mayKeepValue(tree, child(node, "lhsp"), child(node, "rhsp"))) return [];
      const branches = branchesOf(tree, node) ?? [children(node)];
      const [first = new Set<Node>(), ...others] = branches.map((branch) => alwaysAssigned(tree, branch));
      return [...first].filter((variable) => others.every((other) => other.has(variable)));
    }),
  );
}

/** True for `q = q` and `q = open ? d : q`. */
function mayKeepValue(tree: Tree, target: Node | undefined, value: Node | undefined): boolean {
  if (value?.type === "COND") return ["thenp", "elsep"].some((arm) => mayKeepValue(tree, target, child(value, arm)));
  return (
    target?.type === "VARREF" && value?.type === "VARREF" && tree.target(target, "varp") === tree.target(value, "varp")
  );
}

function branchesOf(tree: Tree, node: Node): Node[][] | undefined {
  if (node.type === "IF") {
    const [whenTrue, whenFalse] = [children(node, "thensp"), children(node, "elsesp")];
    // Verilator rewrites `unique if` into a chain that ends in a check, for what the author has ruled out.
    const isRuledOut = whenFalse.length > 0 && assignedIn(tree, whenFalse.flatMap(descendants)).size === 0;
    return isRuledOut && whenFalse.flatMap(descendants).some(({ type }) => type === "STOP")
      ? [whenTrue]
      : [whenTrue, whenFalse];
  }
  if (node.type !== "CASE") return undefined;
  const items = children(node, "itemsp");
  const isPromised = node.unique === true || node.priority === true || node.full === true;
  const written = isPromised ? items.filter((item) => children(item, "condsp").length > 0) : items;
  const branches = written.map((item) => children(item, "stmtsp"));
  return isPromised || coversEveryValue(tree, node) ? branches : [...branches, []];
}

function coversEveryValue(tree: Tree, statement: Node): boolean {
  const conditions = children(statement, "itemsp").map((item) => children(item, "condsp"));
  if (conditions.some((each) => each.length === 0)) return true;
  const values = conditions.flat().map((node) => (node.type === "CONST" ? constantValue(node) : ""));
  // Wildcards, ranges and variables are given the benefit of the doubt.
  if (values.some((value) => typeof value !== "bigint")) return true;
  const extended = child(statement, "exprp");
  const subject = extended?.type.startsWith("EXTEND") ? child(extended, "lhsp") : extended;
  const shape = subject && shapeOf(tree, tree.target(subject, "varp") ?? subject);
  return !shape || new Set(values).size >= (shape.legalValues?.length ?? 2 ** shape.width);
}
