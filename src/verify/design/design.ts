import type { SimulatorChoice } from "../../protocol/verify";

export type SimulatorName = Exclude<SimulatorChoice, "auto">;

/** A place in the RTL. The path is relative to the workspace. */
export type SourceLine = { file: string; line: number };

export type Port = SourceLine & {
  name: string;
  /** The attribute that tests use: `name`, changed only where Python could not spell it. */
  pythonName: string;
  direction: "input" | "output" | "inout";
  /** Bits in one element. A packed struct or packed array is one vector. */
  width: number;
  signed: boolean;
  /** Lengths of the unpacked dimensions; empty for an ordinary port. */
  dimensions: number[];
  /** The values of an enum port. */
  legalValues?: number[];
  /** The clock that the port belongs to. Absent in a design with no clock. */
  clock?: string;
  /** For an output: the inputs that reach it with no register between. */
  follows?: string[];
  /** For an output: a later assignment may override the reset of a register behind it. */
  resetInDoubt?: boolean;
};

/** A parameter of the top module with the value that it has in this build. */
export type Parameter = { name: string; value: number | string };

/**
 * How far a fact about the design can be trusted: `declared` by the user in dut.yaml, `recognised`
 * because name and structure agree, or `guessed` from one of the two.
 */
type Basis = "declared" | "recognised" | "guessed";

export type Clock = { port: string; periodNs: number; edge: "rising" | "falling" };

export type Reset = { port: string; active: "high" | "low"; async: boolean; basis: Basis };

/** A valid/ready channel. With direction `output` the design drives `valid` and `data`. */
export type Handshake = {
  valid: string;
  ready: string;
  data: string[];
  direction: "input" | "output";
  basis: Basis;
};

/** An input that must stay low while an output is high, as `push` must while `full` is. */
export type Interlock = { input: string; blockedBy: string };

/** The rules for driving a design: what dut.yaml lets the user correct. */
export type Protocols = {
  clocks: Clock[];
  resets: Reset[];
  handshakes: Handshake[];
  interlocks: Interlock[];
  /** Inputs held at one value. */
  tieOffs: Record<string, number>;
  /** Inputs that may take any value in any cycle. */
  freeInputs: string[];
};

/** An assignment, and where the signal that it drives is declared. */
export type Assignment = SourceLine & { target: SourceLine & { name: string } };

export type LintWarning = SourceLine & { code: string; message: string };

/** Everything that a simulator needs to compile the design. Paths are relative to the workspace. */
export type Sources = {
  top: string;
  /** Compiled in this order: packages before their users. */
  files: string[];
  includeDirs: string[];
  /** Files reached through `include. */
  includes: string[];
  /** Files read by $readmemh and the like, by the name that the RTL uses. */
  dataFiles: Record<string, string>;
  defines: Record<string, string>;
  /** Values for the top module's parameters, as Verilog literals. */
  overrides: Record<string, string>;
  /** `verilog` where old code uses SystemVerilog's keywords as names. */
  language: "systemverilog" | "verilog";
};

/** An elaborated design and how to drive it. */
export type Design = Sources &
  Protocols &
  SourceLine & {
    /** {OUT}: the folder of dut.yaml, the testbench and the tests. */
    outDir: string;
    /** What loads this design again. Its `top` is the user's module, even inside a generated wrapper. */
    request: DesignRequest & { top: string };
    /** What its tests run on. Icarus measures no coverage. */
    simulator: SimulatorName;
    ports: Port[];
    parameters: Parameter[];
    lint: LintWarning[];
    /** The design's own assertions that are compiled in. */
    assertions: SourceLine[];
    /** Its `unique` and `priority` statements, which the simulator checks like assertions. */
    caseChecks: SourceLine[];
    /** Its `assume` statements, which judge the stimulus instead. */
    assumptions: SourceLine[];
    /** In a design with no registers, the assignments that an input can affect. */
    assignments: Assignment[];
    /** True where the RTL waits on delays or events. Otherwise delays are ignored. */
    timed: boolean;
    /** What the user should know about how the design was read, one sentence each. */
    notes: string[];
  };

export type DesignRequest = {
  /** An RTL file, a .f filelist or a folder, relative to the workspace. */
  path: string;
  top?: string | undefined;
  params?: Record<string, string> | undefined;
  /** {OUT}; `verification/<top>` by default. */
  out?: string | undefined;
  /** Goes before the setting, which goes before dut.yaml. */
  simulator?: SimulatorChoice | undefined;
  /** For tests that reach inside the design: its top may have no ports, or ports that are not made of bits. */
  anyPorts?: boolean | undefined;
};

/** Every file whose bytes decide how the design behaves. */
export function rtlFiles(sources: Sources): string[] {
  return [...new Set([...sources.files, ...sources.includes, ...Object.values(sources.dataFiles)])];
}
