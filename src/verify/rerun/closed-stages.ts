import { diffArrays } from "diff";
import { loadPrompt } from "../../agent/prompts";
import { codeBlock } from "../../protocol/markdown";
import { cutText } from "../../session/stream";
import { hashOf } from "../../workspace/hash";
import { rtlFiles } from "../design/design";
import { findFiles, hashFiles } from "../files/find";
import type { Job } from "../job";
import type { Stage } from "../stages/stage";
import { idOf, passagesOf } from "../statements";
import type { ClosedStage } from "./record";

const MAX_CHANGES_LENGTH = 12_000;

/** How an earlier run closed this stage, unless the stage now asks for something else. */
export function closedEarlier({ record }: Job, stage: Stage): ClosedStage | undefined {
  const earlier = Object.hasOwn(record.stages, stage.id) ? record.stages[stage.id] : undefined;
  return earlier?.definition === definitionOf(stage) ? earlier : undefined;
}

/** Notes what a stage rests on, as it closes. */
export async function rememberStage(job: Job, stage: Stage, outputs: Record<string, string>): Promise<void> {
  const { record, run, design } = job;
  const passages = demandsOf(job);
  const key = hashOf(passages.join("\n")).slice(0, 16);
  record.specifications[key] = passages;
  record.stages[stage.id] = {
    definition: definitionOf(stage),
    ...(stage.restsOnSpecification && { specification: key }),
    restsOn: await hashFoundations(job, stage),
    outputs,
    rtl: await hashFiles(run.workspace, rtlFiles(design)),
  };
  await record.save();
}

/** A finished flow has judged its files together, so what its later stages edited is no news to the earlier ones. */
export async function rememberFlow(job: Job): Promise<void> {
  for (const stage of job.flow.stages.filter(({ skip }) => !skip)) {
    const earlier = closedEarlier(job, stage);
    if (earlier) earlier.restsOn = await hashFoundations(job, stage);
  }
  await job.record.save();
}

/** What has changed under a stage since it closed, for the agent. Empty if its work may stand. */
export async function changesUnder(job: Job, stage: Stage, earlier: ClosedStage): Promise<string[]> {
  const before = job.record.specifications[earlier.specification ?? ""] ?? [];
  const edits = (stage.restsOnSpecification ? diffArrays(before, demandsOf(job)) : []).flatMap(
    ({ added, removed, value }) =>
      added || removed ? value.map((text) => `${added ? "+" : "-"} ${idOf(text)} ${text}`) : [],
  );
  const files = differences(earlier.restsOn, await hashFoundations(job, stage));
  const diff = codeBlock(cutText(edits.join("\n"), MAX_CHANGES_LENGTH), "diff");
  return [
    ...(edits.length > 0 ? [loadPrompt("verify/specification-changed", { diff })] : []),
    ...(files.length > 0 ? [loadPrompt("verify/files-changed", { files: files.join(", ") })] : []),
  ];
}

export async function changedRtl({ run, design }: Job, earlier: ClosedStage): Promise<string[]> {
  return differences(earlier.rtl, await hashFiles(run.workspace, rtlFiles(design)));
}

/** A port that comes, goes or changes its width changes what is demanded as much as a new statement does. */
function demandsOf({ specification, design }: Job): string[] {
  const ports = design.ports.map(
    ({ name, direction, width, dimensions }) =>
      `Port ${name}: ${direction}, ${[...dimensions, width].join(" x ")} bits`,
  );
  return [...passagesOf(specification), ...ports];
}

async function hashFoundations({ run, specification }: Job, stage: Stage): Promise<Record<string, string>> {
  const files = await findFiles(run.workspace, stage.restsOn);
  // The specification is compared by what it says, so that wrapping its lines anew costs nothing.
  return hashFiles(
    run.workspace,
    files.filter((file) => !(stage.restsOnSpecification && file === specification.file)),
  );
}

function differences(before: Record<string, string>, now: Record<string, string>): string[] {
  return Object.keys({ ...before, ...now }).filter((file) => before[file] !== now[file]);
}

function definitionOf({ desc, task, outputFiles }: Stage): string {
  return hashOf(JSON.stringify([desc, task, outputFiles])).slice(0, 16);
}
