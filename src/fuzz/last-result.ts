import { statSync } from "node:fs";
import path from "node:path";
import { z } from "zod";
import { fileCoverageSchema } from "../protocol/coverage";
import type { FuzzReport } from "../protocol/fuzz";
import { anchorFinding } from "../run/finding-state";
import { readFinding } from "../run/findings";
import { readForShow, resultId, saveResult } from "../run/results";
import { AnchoredFiles } from "../workspace/anchors";
import { writeAtomic } from "../workspace/stored-files";
import { fuzzFindingPlaces } from "./finding-places";
import type { Job } from "./job";
import type { Coverage, Fuzzing } from "./languages/language";
import type { FuzzState } from "./state";

const ROUND = { version: 1, schema: z.object({ files: z.array(fileCoverageSchema) }) };

/** Named by the totals, which is how a checkpoint's coverage finds its lines again. */
function linesFile({ run }: Job, { lines, branches, targetRuns }: Coverage): string {
  return path.join(run.dir, `coverage-${[lines.covered, lines.total, branches.covered, targetRuns].join("-")}.json`);
}

/** Moves a round's line counts to a file of the run, since every later checkpoint would otherwise repeat them. */
export async function setLinesAside(job: Job, fuzzing: Fuzzing): Promise<Fuzzing> {
  if (!fuzzing.coverage?.files) return fuzzing;
  const { files, ...coverage } = fuzzing.coverage;
  await writeAtomic(linesFile(job, coverage), JSON.stringify({ version: ROUND.version, files }));
  return { ...fuzzing, coverage };
}

/** A time in the future, as an archive or a network drive may give, is no edit. */
function wasEditedSince(file: string, time: number): boolean {
  const modified = Math.floor(statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  return time < modified && modified <= Date.now();
}

/** Keeps what an editor shows of a finished run. */
export async function saveLastResult(job: Job, state: FuzzState, report: FuzzReport): Promise<void> {
  const { run, subject, request } = job;
  const { workspace } = run;
  const { target } = subject;
  for (const { dir } of report.findings) {
    // The user may have removed it while the run went on.
    const saved = await readFinding(workspace, dir).catch(() => undefined);
    if (!saved) continue;
    await anchorFinding(workspace, saved.folder, [saved.finding, ...(await fuzzFindingPlaces(workspace, saved))]);
  }
  const coverage = state.best?.coverage ?? state.coverage;
  const round = coverage && (await readForShow(linesFile(job, coverage), ROUND));
  // The counts of a file that was edited during the run would fall on the wrong lines.
  const isAsBuilt = ({ file }: { file: string }) => !wasEditedSince(workspace.absolute(file), job.startedAt);
  const result = {
    kind: "fuzz" as const,
    name: target.function,
    place: await new AnchoredFiles(workspace).anchor(target),
    outcome: report.outcome,
    explanation: report.explanation,
    findings: report.findings.map(({ dir }) => dir),
    executions: report.executions,
    lines: coverage?.lines,
    fuzz: { file: target.file, harness: request.harness && workspace.relative(request.harness) },
  };
  await saveResult(
    workspace,
    resultId("fuzz", `${target.file}\0${subject.slug}`),
    result,
    round?.files.filter(isAsBuilt),
  );
}
