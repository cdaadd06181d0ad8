import type { Tool } from "../agent/tool";
import type { RunContext } from "../run/context";
import type { Design } from "./design/design";
import type { Seal } from "./files/seal";
import type { WrittenFiles } from "./files/written-files";
import type { RunRecord } from "./rerun/record";
import type { Specification } from "./specification";
import type { StageBoard } from "./stages/board";
import type { FlatStages } from "./stages/flatten";
import type { Variables } from "./stages/placeholders";
import type { ToolDeclaration } from "./stages/schema";
import type { StructuralResult } from "./structural/run";
import type { PlacedWaiver } from "./waivers/waivers";

/** A stage file made ready for one design. */
export type Flow = FlatStages & {
  mission: string;
  /** Replaces the built-in system prompt. */
  systemPrompt: string | undefined;
  tools: ToolDeclaration[];
  variables: Variables;
  /** Every seed with which some stage runs tests. */
  seeds: number[];
};

/** Everything that stays the same throughout one verification. */
export type Job = {
  run: RunContext;
  /** Who does the stages' work: the run's model, an agent that calls the tools from outside, or nobody. */
  agent: "model" | "outside" | "none";
  design: Design;
  specification: Specification;
  flow: Flow;
  /** The user's Python classes that the stage file offers as tools. */
  classTools?: Tool[];
  files: WrittenFiles;
  /** The files that must not change while the flow runs. */
  seal: Seal;
  /** The hash of each RTL file and of the specification, as the run began. */
  subject: Record<string, string>;
  record: RunRecord;
  /** It grows only when the user approves a proposal. */
  waivers: PlacedWaiver[];
  structural: StructuralResult | undefined;
  /** Is told what each gate says, while the stages run. */
  board?: StageBoard;
  interactionMode: "standard" | "enhanced" | "advanced";
};
