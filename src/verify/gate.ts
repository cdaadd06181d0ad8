import { CHECKERS } from "./checkers";
import { refuse, type Verdict } from "./checkers/checker";
import { createEvidence } from "./evidence/evidence";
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
export async function runGate(job: Job, stage: Stage, read: string[] | undefined): Promise<GateVerdict> {
  const verdict =
    (await checkSeal(job)) ??
    (read && (await checkReferences(job, stage, read))) ??
    (await checkOutputs(job, stage)) ??
    (await runCheckers(job, stage));
  // The checkers have run tests and commands, which may have changed what they were judging.
  return (await checkSeal(job)) ?? verdict;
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

async function runCheckers(job: Job, stage: Stage): Promise<Verdict> {
  const gate = { job, stage, evidence: createEvidence(job) };
  const messages: string[] = [];
  const questions: string[] = [];
  for (const { name, clss, args } of stage.checkers) {
    const checker = CHECKERS.get(clss);
    if (!checker) throw new Error(`The checker ${clss} was not checked when its stage file was loaded.`);
    const verdict = await checker.check(args, gate);
    if (!verdict.passed) return name === clss ? verdict : { ...verdict, error: `${name}: ${verdict.error}` };
    messages.push(verdict.message);
    if (verdict.question) questions.push(verdict.question);
  }
  const message = messages.join(" ") || "The stage's conditions are met.";
  return { passed: true, message, ...(questions.length > 0 && { question: questions.join("\n") }) };
}
