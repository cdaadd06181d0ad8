import type { Design, LintWarning, Parameter, Port, SimulatorName, SourceLine, Sources } from "../design/design";
import type { Netlist } from "../design/netlist";
import type { CodeCoverage } from "./results";

/** Something that the sources use and do not contain. */
export type Missing = {
  kind: "module" | "package" | "include" | "macro";
  name: string;
};

export type CompileError = Partial<SourceLine> & {
  message: string;
  /** What kind of error it is, where that changes the advice. */
  cause?:
    | "syntax"
    | "not-constant"
    | "placeholder-type"
    | "unsupported"
    | "interface-port"
    | "parameter-needed"
    | "unknown-parameter"
    | "unknown-port";
  missing?: Missing;
};

/** A port or variable of a module or interface. It has no shape where it is not made of bits. */
export type Member = SourceLine & {
  name: string;
  direction: Port["direction"] | undefined;
  shape: Pick<Port, "width" | "signed" | "dimensions"> | undefined;
};

/** A module or interface that the top module instantiates, at the place of its declaration. */
export type Submodule = SourceLine & {
  instance: string;
  /** For an array of instances, from left to right. */
  indexes?: number[] | undefined;
  parameters: Parameter[];
  members: Member[];
  /** For each modport, the direction of each of its signals. */
  modports: Record<string, Record<string, Member["direction"]>>;
};

export type Elaborated = SourceLine & {
  ports: Port[];
  /** Ports that no test can drive, such as real numbers and unpacked structs. */
  unsupportedPorts: (SourceLine & { name: string })[];
  parameters: Parameter[];
  submodules: Submodule[];
  netlist: Netlist;
  /** The files that $readmemh and the like name. */
  memoryFiles: (SourceLine & { name: string })[];
  timed: boolean;
  /** Likely mistakes that the simulator's own lint may not mention. */
  warnings: LintWarning[];
};

export type Compiled<T> = { value: T } | { errors: CompileError[] };

/** All that the rest of Verify knows about a simulator. */
export type Simulator = {
  name: SimulatorName;
  /** Its name in a sentence. */
  title: string;
  /** `folder` holds clean copies of the sources, at their workspace-relative paths. */
  elaborate(sources: Sources, folder: string): Promise<Compiled<Elaborated>>;
  lint(sources: Sources, folder: string): Promise<Compiled<LintWarning[]>>;
  /** The compiler arguments that the testbench builds the design with. */
  buildArguments(design: Design): string[];
  /** Merges the coverage that the simulations left in these folders. Undefined if it measures none. */
  readCoverage(design: Design, folders: string[]): Promise<CodeCoverage | undefined>;
};

/** A value that a number cannot hold exactly is given in hexadecimal. */
export function integerParameter(name: string, value: bigint): Parameter {
  return { name, value: Number.isSafeInteger(Number(value)) ? Number(value) : `0x${value.toString(16)}` };
}
