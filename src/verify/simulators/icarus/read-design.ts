import type { Parameter, Port } from "../../design/design";
import type { Netlist } from "../../design/netlist";
import { pythonNames } from "../../design/port-names";
import { type Elaborated, integerParameter } from "../simulator";
import { isNamedSignal, Nets, type SourceLines } from "./nets";
import { nameIn, type Program, rangesIn, type Statement } from "./program";
import { readThreads } from "./threads";

/** What Verify needs from a compiled design. Icarus keeps no trace of which values an enum has. */
export function readDesign(program: Program, top: string, lines: SourceLines): Elaborated {
  const own = program.statements.filter(({ scope }) => !scope.parent && scope.kind === "module" && scope.name === top);
  const { file = "", line = 0 } = own[0]?.scope ?? {};
  const listed = own.filter(({ opcode }) => opcode === ".port_info").map(portInfo);
  const declarations = new Map(own.filter(isNamedSignal).map((each) => [nameIn(each.operands), each]));
  const inputs = listed.filter(({ direction }) => direction === "input").map(({ name }) => declarations.get(name));
  const nets = new Nets(program, lines, (declaration) => inputs.includes(declaration));
  const { checks, memoryFiles } = readThreads(program, nets);

  const isAssumption = (at: (typeof checks)[number]) => /\bassume\b/.test(lines.get(at.file)?.[at.line - 1] ?? "");
  const netlist: Netlist = {
    signals: [...nets.signals.values()],
    ports: new Map(),
    assertions: checks.map((check) => ({ ...check, kind: isAssumption(check) ? "assume" : "assert" })),
  };
  const names = pythonNames(listed.map(({ name }) => name));
  const ports: Port[] = [];
  const unsupportedPorts: Elaborated["unsupportedPorts"] = [];
  listed.forEach(({ name, direction, bits }, index) => {
    const declaration = declarations.get(name);
    const signal = declaration && nets.signals.get(declaration.label);
    const named = { name, file: signal?.file ?? file, line: signal?.line ?? line };
    if (!signal || /real|str/.test(declaration.opcode)) {
      unsupportedPorts.push(named);
      return;
    }
    signal.direction = direction;
    netlist.ports.set(name, signal);
    const [words = 1] = signal.memory ? rangesIn(declaration.operands) : [];
    const shape = { width: bits / words, signed: /\/2?s/.test(declaration.opcode) };
    ports.push({
      ...named,
      pythonName: names[index] ?? name,
      direction,
      ...shape,
      dimensions: signal.memory ? [words] : [],
    });
  });
  const parameters = own.filter(({ opcode }) => opcode.startsWith(".param")).map(parameter);
  const timed = program.statements.some(({ opcode }) => opcode === "%delay");
  return { file, line, ports, unsupportedPorts, parameters, submodules: [], netlist, memoryFiles, timed, warnings: [] };
}

function portInfo({ operands }: Statement) {
  const [, way, bits] = /\/(\w+) (\d+)/.exec(operands) ?? [];
  const direction: Port["direction"] = way === "INPUT" ? "input" : way === "OUTPUT" ? "output" : "inout";
  return { name: nameIn(operands), direction, bits: Number(bits) };
}

function parameter({ opcode, operands }: Statement): Parameter {
  const name = nameIn(operands);
  if (opcode === ".param/str") return { name, value: nameIn(operands.slice(operands.indexOf(",", name.length))) };
  if (opcode === ".param/real") return { name, value: Number(operands.split(", ").at(-1)) };
  const [, signed, digits = "0"] = /(\+?)C4<(\w+)>/.exec(operands) ?? [];
  const bits = BigInt(`0b${digits.replace(/[xz]/g, "0")}`);
  return integerParameter(name, signed ? BigInt.asIntN(digits.length, bits) : bits);
}
