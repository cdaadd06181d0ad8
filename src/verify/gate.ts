import { CHECKERS } from "./checkers";
import { type Proposal, type Refusal, refuse, type Verdict } from "./checkers/checker";
import { createEvidence, type Evidence } from "./evidence/evidence";
import { isGenerated, isReadable } from "./files/access";
import { findFiles, readIfPresent } from "./files/find";
import type { Job } from "./job";
import { unescapeGlob } from "./stages/placeholders";
import type { Stage } from "./stages/stage";

/** `fatal` marks a refusal that the agent cannot mend. */
export type GateVerdict = Verdict & { fatal?: boolean };

/**
 * Decides whether a stage may close: reference files read, outputs present, then each checker. `read` is what the
 * agent has read in this stage, and undefined where there is no agent.
 */
export async function runGate(
  job: Job,
  stage: Stage,
  read: string[] | undefined,
  evidence = createEvidence(job),
): Promise<GateVerdict> {
  const verdict =
    (await checkSeal(job)) ??
    (read && (await checkReferences(job, stage, read))) ??
    (await checkOutputs(job, stage)) ??
    (await runCheckers(job, stage, evidence));
  // The checkers have run tests and commands, which may have changed what they were judging.
  const final = (await checkSeal(job)) ?? verdict;
  if (!final.passed) job.board?.record(stage.id, false, final.error);
  else job.board?.record(stage.id, true, final.question ? "Its checks pass, and it needs approval." : final.message);
  return final;
}

/** Runs a gate that no agent asked for, and shows it as a step. */
export function showGate(job: Job, stage: Stage, key: string, evidence?: Evidence): Promise<GateVerdict> {
  return job.run.stream.step(
    `${key}.check`,
    "Check",
    { stage: stage.name },
    () => runGate(job, stage, undefined, evidence),
    (verdict) => ({ success: verdict.passed, summary: verdict.passed ? verdict.message : describeRefusal(verdict) }),
  );
}

export function describeRefusal({ error, details }: Refusal): string {
  return [error, details].filter(Boolean).join("\n\n");
}

/** The reference files of a stage that exist and that the agent is allowed to read. */
export async function referenceFiles(job: Job, stage: Stage): Promise<string[]> {
  const files = await findFiles(job.run.workspace, stage.referenceFiles);
  return files.filter((file) => isReadable(job, stage, file));
}

/** The files that match a stage's outputs. What Faultline itself puts in {OUT} is not the stage's work. */
export async function outputFiles(job: Job, globs: string[]): Promise<string[]> {
  return (await findFiles(job.run.workspace, globs)).filter((file) => !isGenerated(job, file));
}

async function checkSeal(job: Job): Promise<GateVerdict | undefined> {
  const changed = await job.seal.broken();
  if (changed.length === 0) return undefined;
  const error = `${changed.join(", ")} changed during the run, so its results no longer count. Check the change.`;
  return { passed: false, error, failedPatterns: changed, fatal: true };
}

async function checkReferences(job: Job, stage: Stage, read: string[]): Promise<Verdict | undefined> {
  const unread = (await referenceFiles(job, stage)).filter((file) => !read.includes(file));
  return unread.length > 0 ? refuse("Read these reference files with ReadTextFile:", unread, unread) : undefined;
}

async function checkOutputs(job: Job, stage: Stage): Promise<Verdict | undefined> {
  const { workspace } = job.run;
  const missing: string[] = [];
  for (const glob of stage.outputFiles) {
    // An output may be binary, which is content too.
    const texts = (await outputFiles(job, [glob])).map((file) => readIfPresent(workspace, file).catch(() => "binary"));
    const mayBeEmpty = glob.endsWith("__init__.py");
    if (!(await Promise.all(texts)).some((text) => mayBeEmpty || text?.trim())) missing.push(unescapeGlob(glob));
  }
  return missing.length > 0
    ? refuse("Write the stage's output files. These are missing or empty:", missing, missing)
    : undefined;
}

async function runCheckers(job: Job, stage: Stage, evidence: Evidence): Promise<Verdict> {
  const gate = { job, stage, evidence };
  const messages: string[] = [];
  const questions: string[] = [];
  let proposal: Proposal | undefined;
  for (const { name, clss, args } of stage.checkers) {
    const checker = CHECKERS.get(clss);
    if (!checker) throw new Error(`The checker ${clss} was not checked when its stage file was loaded.`);
    const verdict = await checker.check(args, gate);
    if (!verdict.passed) return name === clss ? verdict : { ...verdict, error: `${name}: ${verdict.error}` };
    messages.push(verdict.message);
    if (verdict.question) questions.push(verdict.question);
    proposal ??= verdict.proposal;
  }
  const message = messages.join(" ") || "The stage's conditions are met.";
  return { passed: true, message, ...(questions.length > 0 && { question: questions.join("\n"), proposal }) };
}
