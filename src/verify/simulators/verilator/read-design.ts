import type { Parameter, Port } from "../../design/design";
import { pythonNames } from "../../design/port-names";
import { type Elaborated, integerParameter, type Submodule } from "../simulator";
import { indexesOf, shapeOf } from "./data-types";
import { findLatches } from "./latches";
import { isTemporary, portDirection, readNetlist } from "./read-netlist";
import { child, children, constantValue, type Node, type Tree, text } from "./tree";

/** What Verify needs from Verilator's elaborated tree. */
export function readDesign(tree: Tree): Elaborated {
  const members = children(tree.top, "stmtsp");
  const variables = members.filter(portDirection);
  const names = pythonNames(variables.map((variable) => text(variable, "name")));
  const ports: Port[] = [];
  const unsupportedPorts: Elaborated["unsupportedPorts"] = [];
  variables.forEach((variable, index) => {
    const named = { name: text(variable, "name"), ...tree.placeOf(variable) };
    const shape = shapeOf(tree, variable);
    const direction = portDirection(variable);
    const pythonName = names[index] ?? named.name;
    if (shape && direction) ports.push({ ...named, pythonName, direction, ...shape });
    else unsupportedPorts.push(named);
  });
  return {
    ...tree.placeOf(tree.top),
    ports,
    unsupportedPorts,
    parameters: members.filter((node) => node.isParam === true).flatMap(parameter),
    submodules: members.filter(({ type }) => type === "CELL").flatMap((cell) => submodule(tree, cell)),
    netlist: readNetlist(tree),
    memoryFiles: tree.nodes.flatMap((node) => {
      const name = node.type === "READMEM" ? asText(child(node, "filenamep")) : undefined;
      return name ? [{ name, ...tree.placeOf(node) }] : [];
    }),
    timed: needsTiming(tree),
    warnings: findLatches(tree),
  };
}

function submodule(tree: Tree, cell: Node): Submodule[] {
  const module = tree.target(cell, "modp");
  if (!module) return [];
  const items = children(module, "stmtsp");
  const variables = items.filter((node) => node.type === "VAR" && !node.isParam && !isTemporary(node));
  const directionsIn = (modport: Node) =>
    Object.fromEntries(children(modport).map((item) => [text(item, "name"), portDirection(item)]));
  const modports = items.filter(({ type }) => type === "MODPORT");
  return [
    {
      ...tree.placeOf(module),
      instance: text(cell, "name"),
      indexes: indexesOf(tree, cell),
      parameters: items.filter((node) => node.isParam === true).flatMap(parameter),
      members: variables.map((variable) => ({
        ...tree.placeOf(variable),
        name: text(variable, "name"),
        direction: portDirection(variable),
        shape: shapeOf(tree, variable),
      })),
      modports: Object.fromEntries(modports.map((modport) => [text(modport, "name"), directionsIn(modport)])),
    },
  ];
}

function parameter(variable: Node): Parameter[] {
  const node = child(variable, "valuep");
  if (node?.type !== "CONST") return [];
  const name = text(variable, "name");
  const value = constantValue(node);
  if (typeof value === "string") {
    return [{ name, value: variable.dtypeName === "real" ? Number(value) : value }];
  }
  return [integerParameter(name, value)];
}

/** Verilog keeps a string that has no type as a number, eight bits to the character. */
function asText(node: Node | undefined): string | undefined {
  if (node?.type === "CVTPACKSTRING") return asText(children(node)[0]);
  if (node?.type !== "CONST") return undefined;
  const value = constantValue(node);
  return typeof value === "string" ? value : Buffer.from(value.toString(16), "hex").toString();
}

/** A delay on an assignment or a net only models propagation; any other wait is behaviour. */
function needsTiming(tree: Tree): boolean {
  const waits = new Set(["DELAY", "EVENTCONTROL", "WAIT", "FORK"]);
  return tree.nodes.some(
    (node) =>
      !node.type.startsWith("ASSIGN") && node.type !== "VAR" && children(node).some((below) => waits.has(below.type)),
  );
}
