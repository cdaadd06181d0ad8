/** One entry of a stage's `checker` list. Placeholders in `args` are still unfilled. */
export type CheckerUse = { name: string; clss: string; args: Record<string, unknown> };

/** A file that ships with a stage file: a guide to show, or a template to copy. */
export type Resource = { name: string; text: string };

/** A stage as it is declared, with its children. */
export type StageNode = {
  name: string;
  desc: string;
  task: string[];
  guides: Resource[];
  templates: Resource[];
  attach: string[];
  referenceFiles: string[];
  outputFiles: string[];
  /** The files whose change sends the stage back to the agent. By default, the specification and the reference files. */
  restsOn?: string[] | undefined;
  checkers: CheckerUse[];
  /** The gate runs before the model is asked, and a pass leaves it nothing to do. */
  checkFirst: boolean;
  hideRtl: boolean;
  skip: boolean;
  children: StageNode[];
};

/** A stage that runs. Its text is filled in, and its file lists are globs relative to the workspace. */
export type Stage = Omit<StageNode, "children" | "restsOn"> & {
  /** The names from the outermost group down to this stage, joined with `/`. */
  id: string;
  restsOn: string[];
  restsOnSpecification: boolean;
};

/** The nesting of the stages, for display. `index` is absent for a group. */
export type Outline = { id: string; title: string; index?: number; children: Outline[] };
