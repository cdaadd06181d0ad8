import { UserError } from "../protocol/errors";
import { escapeMarkdown } from "../protocol/markdown";
import type { VerifyRequest } from "../protocol/verify";
import type { RunContext } from "../run/context";
import { realPath, type Workspace } from "../workspace/workspace";
import { rtlFiles } from "./design/design";
import { loadDesign } from "./design/load";
import { hashFiles } from "./files/find";
import { sealFiles } from "./files/seal";
import { openWrittenFiles } from "./files/written-files";
import { createFlow, scriptsOf, withDefaults } from "./flow";
import type { Job } from "./job";
import { findUcagentLayout } from "./layout";
import { RunRecord } from "./rerun/record";
import { findSpecification } from "./specification";
import { fill } from "./stages/placeholders";
import type { StageFile } from "./stages/stage-file";
import { writeTestbench } from "./testbench/scaffold";
import { loadPythonClasses } from "./ucagent/load";
import { waiverFile } from "./waivers/waiver-file";
import { loadWaivers } from "./waivers/waivers";

/** Checks the request, elaborates the design and writes the testbench. No model is called and nothing is simulated. */
export async function prepareJob(
  run: RunContext,
  request: VerifyRequest,
  own: StageFile | undefined,
  agent: Job["agent"] = run.model ? "model" : "none",
): Promise<Job> {
  const { workspace } = run;
  const stageFile = await withDefaults(workspace, own);
  if (request.spec !== undefined) workspace.existing(request.spec);
  const layout = findUcagentLayout(workspace, request.source);
  const top = request.top ?? stageFile.variables.DUT ?? layout?.top;
  const out = request.out ?? outOf(stageFile, top, workspace.root) ?? layout?.out;
  if (out !== undefined && agent !== "none") checkModelMayWriteIn(workspace, out);

  const design = await loadDesign(run, {
    path: workspace.relative(workspace.absolute(request.source)),
    top,
    params: request.params,
    simulator: request.simulator,
    out: out && workspace.relative(workspace.absolute(out)),
  });
  const files = await openWrittenFiles(run, design.outDir);
  // What a model wrote in an earlier run is neither the specification nor one of the user's gates.
  const ours = await files.ours();
  const beside = await findSpecification(workspace, design, request.spec, ours);
  const specification =
    beside.file === undefined && layout?.readme ? await findSpecification(workspace, design, layout.readme) : beside;
  const flow = createFlow(stageFile, workspace, design, specification);
  if (stageFile.ignoredKeys.length > 0) {
    const text = escapeMarkdown(`These keys of ${request.config} have no effect: ${stageFile.ignoredKeys.join(", ")}.`);
    run.stream.put("ignored-keys", { type: "text", text, view: { kind: "notice" } });
  }

  const record = await RunRecord.open(workspace, design.outDir);
  record.source = workspace.relative(request.source);
  if (request.fresh && !run.resumed && agent !== "none") record.stages = {};
  const subject = [...rtlFiles(design), ...(specification.file === undefined ? [] : [specification.file])];
  const sealed = [
    ...subject,
    ...(await writeTestbench(run, design)),
    `${design.outDir}/dut.yaml`,
    waiverFile(design.outDir),
    ...(own?.files ?? []),
    ...(own?.pythonTools ?? []).flatMap(({ script }) => script ?? []),
    ...scriptsOf(flow, workspace).filter((script) => !ours.includes(script)),
  ];
  const job: Job = {
    run,
    agent,
    design,
    specification,
    flow,
    files,
    seal: await sealFiles(workspace, sealed),
    subject: await hashFiles(workspace, subject),
    record,
    waivers: await loadWaivers(workspace, design),
    structural: undefined,
    interactionMode: request.interactionMode ?? "standard",
  };
  return { ...job, classTools: await loadPythonClasses(job, own?.pythonTools ?? []) };
}

function checkModelMayWriteIn(workspace: Workspace, out: string): void {
  const folder = realPath(workspace.absolute(out));
  if (!workspace.contains(folder)) {
    throw new UserError(
      `${out} is outside the workspace, where a model may not write. Choose an output folder inside it.`,
    );
  }
  if (workspace.roots.includes(folder)) {
    throw new UserError(
      `${out} is the whole workspace, and a model may replace any file in the output folder. Choose a folder inside it.`,
    );
  }
}

/** The output folder that the stage file's `template_overwrite` asks for. */
function outOf({ variables, files }: StageFile, top: string | undefined, root: string): string | undefined {
  if (top === undefined && variables.OUT?.includes("{DUT}")) {
    throw new UserError(`OUT in ${files.at(-1)} depends on {DUT}. Name the top module, or set DUT beside it.`);
  }
  return variables.OUT && fill(variables.OUT, { DUT: top ?? "", WORKSPACE: root });
}
