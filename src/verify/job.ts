import type { RunContext } from "../run/context";
import type { Design } from "./design/design";
import type { Seal } from "./files/seal";
import type { WrittenFiles } from "./files/written-files";
import type { Specification } from "./specification";
import type { FlatStages } from "./stages/flatten";
import type { Variables } from "./stages/placeholders";
import type { ToolDeclaration } from "./stages/schema";
import type { StructuralResult } from "./structural/run";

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
  design: Design;
  specification: Specification;
  flow: Flow;
  files: WrittenFiles;
  /** The files that must not change while the flow runs. */
  seal: Seal;
  structural: StructuralResult | undefined;
  interactionMode: "standard" | "enhanced" | "advanced";
};
