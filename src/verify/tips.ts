import { loadPrompt } from "../agent/prompts";
import { codeBlock } from "../protocol/markdown";
import { listSome } from "../protocol/wording";
import { cutText } from "../session/stream";
import { describeDesign } from "./design/describe";
import { rtlFiles } from "./design/design";
import { hidesRtl, isGenerated, isReadable } from "./files/access";
import { findFiles, readIfPresent } from "./files/find";
import { outputFiles, referenceFiles } from "./gate";
import type { Job } from "./job";
import { escapeGlob, unescapeGlob } from "./stages/placeholders";
import type { Stage } from "./stages/stage";

const MAX_ATTACHMENT = 40_000;
const MAX_LISTED_FILES = 30;

/**
 * What the agent needs for one stage, and nothing of the others. Background that `known` says is already in the
 * conversation is left out. `attached` are the files that the agent now has in full.
 */
export async function stageTips(
  job: Job,
  stage: Stage,
  known: (text: string) => boolean = () => false,
): Promise<{ text: string; attached: string[] }> {
  const { workspace, settings } = job.run;
  const limit = Math.min(MAX_ATTACHMENT, Math.floor(settings.contextTokens / 2));
  const attachments: string[] = [];
  const attached: string[] = [];
  for (const file of await findFiles(workspace, stage.attach)) {
    const text = isReadable(job, stage, file) ? await readIfPresent(workspace, file) : undefined;
    if (text === undefined) continue;
    const shown = cutText(text, limit);
    const rest = shown === text ? "" : `\nRead the rest with ReadTextFile, from line ${shown.split("\n").length + 1}.`;
    if (shown === text) attached.push(file);
    if (!known(shown.trim())) attachments.push(`### ${file}\n\n${codeBlock(shown)}${rest}`);
  }

  const background = [describeMission(job, stage)].filter((text) => !known(text));
  const guides = stage.guides.map((guide) => guide.text.trim()).filter((text) => !known(text));
  const task = await describeStage(job, stage, attached);
  return { text: [...background, task, ...guides, ...attachments].join("\n\n"), attached };
}

/** `3/10`: the stage's place among those that run. */
export function positionOf({ flow }: Job, stage: Stage): string {
  const running = flow.stages.filter((each) => !each.skip);
  return `${running.indexOf(stage) + 1}/${running.length}`;
}

function describeMission(job: Job, stage: Stage): string {
  const { design, specification, flow } = job;
  const hidden = hidesRtl(job, stage);
  return loadPrompt("verify/mission", {
    mission: flow.mission,
    out: design.outDir,
    rtl: hidden ? loadPrompt("verify/rtl-hidden") : listFiles([design.file, ...rtlFiles(design)]),
    specification: specification.file ?? loadPrompt("verify/no-specification", { file: design.file }),
    design: describeDesign(design).trim(),
  });
}

async function describeStage(job: Job, stage: Stage, attached: string[]): Promise<string> {
  const { workspace } = job.run;
  const toRead = (await referenceFiles(job, stage)).filter((file) => !attached.includes(file));
  const outputs = stage.outputFiles.map(unescapeGlob);
  const ours = await job.files.ours();
  const inOut = await findFiles(workspace, [`${escapeGlob(job.design.outDir)}/**/*.{py,md}`]);
  const existing = await outputFiles(job, stage.outputFiles);
  const users = inOut.filter((file) => !ours.includes(file) && !isGenerated(job, file) && isReadable(job, stage, file));
  const facts = [
    toRead.length > 0 && `Read with ReadTextFile: ${toRead.join(", ")}`,
    outputs.length > 0 && `Output files: ${outputs.join(", ")}`,
    existing.length > 0 && `Already there, to check or to rewrite: ${listFiles(existing)}`,
    users.length > 0 && `The user's own files, to leave as they are: ${listFiles(users)}`,
    job.interactionMode !== "standard" && loadPrompt("verify/plan-first"),
  ];
  return [
    `## Stage ${positionOf(job, stage)}: ${stage.name}`,
    stage.desc !== stage.name && stage.desc,
    stage.task.map((line) => `- ${line}`).join("\n"),
    facts.filter(Boolean).join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function listFiles(files: string[]): string {
  return listSome([...new Set(files)], MAX_LISTED_FILES);
}
