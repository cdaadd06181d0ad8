import { UserError } from "../protocol/errors";
import { assetPath } from "../workspace/locations";
import type { Workspace } from "../workspace/workspace";
import { seedsOf } from "./checkers/unity-test";
import type { Design } from "./design/design";
import { isFile } from "./files/find";
import type { Flow } from "./job";
import type { Specification } from "./specification";
import { flattenStages } from "./stages/flatten";
import { fill, type Variables } from "./stages/placeholders";
import { loadStageFile, overlay, type StageFile } from "./stages/stage-file";
import { listStatements } from "./statements";
import { STAGE_TOOLS } from "./tools";

/** The user's stage file, if there is one, over the built-in one. */
export async function withDefaults(workspace: Workspace, own: StageFile | undefined): Promise<StageFile> {
  const defaults = await loadStageFile(workspace, assetPath("stages", "default.yaml"));
  const names = [...STAGE_TOOLS.map((tool) => tool.name), "read_output"];
  for (const { name } of own?.tools ?? []) {
    if (names.includes(name))
      throw new UserError(`${own?.files.at(-1)}: there is already a tool "${name}". Rename yours.`);
    names.push(name);
  }
  return own ? overlay(defaults, own) : defaults;
}

/** Fills in a stage file for one design. */
export function createFlow(file: StageFile, workspace: Workspace, design: Design, specification: Specification): Flow {
  const fixed = { DUT: design.top, OUT: design.outDir, WORKSPACE: workspace.root, SPEC: specification.file ?? "" };
  const own = Object.entries(file.variables).map(([name, value]) => [name, fill(value, fixed)]);
  const variables = {
    ...resetOf(design),
    STATEMENTS: listStatements(specification),
    ...Object.fromEntries(own),
    ...fixed,
  };
  const { stages, outline } = flattenStages(file.stages ?? [], variables);
  if (stages.every((stage) => stage.skip)) {
    throw new UserError(`Every stage in ${file.files.at(-1)} is skipped or ignored. Leave at least one to run.`);
  }
  return {
    stages,
    outline,
    mission: fill(file.missionName ?? design.top, variables),
    systemPrompt: file.systemPrompt && fill(file.systemPrompt, variables),
    tools: file.tools ?? [],
    variables,
    seeds: seedsOf(stages),
  };
}

/** The first reset and the level that asserts it, so that the examples in guides fit the design. */
function resetOf({ resets: [reset], ports }: Design): Variables {
  const name = ports.find((port) => port.name === reset?.port)?.pythonName;
  return { RESET: name ?? "rst", RESET_LEVEL: reset?.active === "low" ? "0" : "1" };
}

/** The scripts that the flow's checkers and tools run. An agent that could rewrite one could pass its own gate. */
export function scriptsOf({ stages, tools, variables }: Flow, workspace: Workspace): string[] {
  const uses = stages.flatMap((stage) => stage.checkers);
  const commands = [
    ...uses.map(({ args }) => [args.cmd, args.arguments].flat().join(" ")),
    ...tools.map((tool) => tool.cmd),
  ];
  const programs = commands.flatMap(
    (command) => /^\s*(?:(?:ba)?sh\s+|python3?\s+|node\s+)?["']?([^\s"']+)/.exec(command)?.[1] ?? [],
  );
  const outputs = stages.flatMap((stage) => stage.outputFiles);
  return [...programs, ...uses.flatMap(({ args }) => (typeof args.script === "string" ? [args.script] : []))]
    .map((program) => workspace.relative(fill(program, variables)))
    .filter((script) => isFile(workspace, script) && !outputs.includes(script));
}
