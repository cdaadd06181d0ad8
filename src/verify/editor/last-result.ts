import { isDeepStrictEqual } from "node:util";
import type { GradeReport, Mutation } from "../../protocol/grade";
import type { VerifyRequest } from "../../protocol/verify";
import type { RunContext } from "../../run/context";
import { anchorFinding, noteReplay } from "../../run/finding-state";
import { listFindings } from "../../run/findings";
import { resultId, type StoredResult, saveResult } from "../../run/results";
import { AnchoredFiles } from "../../workspace/anchors";
import type { Design } from "../design/design";
import { folderOfBug } from "../evidence/findings";
import { readEvidence, type StoredEvidence } from "../evidence/stored-finding";
import type { Conclusion, Work } from "../report/conclusion";
import type { CodeCoverage, TestResult } from "../simulators/results";
import { STRUCTURAL_TESTS } from "../structural/checks";
import { verifyFindingPlaces } from "./finding-places";

type Facts = Omit<StoredResult, "at" | "name" | "place" | "out" | "mutation"> & { mutation?: Mutation | undefined };

export function verdictsOf(tests: readonly TestResult[]): NonNullable<StoredResult["verdicts"]> {
  const at = Date.now();
  return tests.map(({ id, status, failure }) => ({
    id,
    status,
    at,
    ...(failure && {
      message: [failure.message, failure.recentCycles].filter(Boolean).join("\n\n"),
      failedAt: failure.at,
      expected: failure.expected,
      actual: failure.actual,
    }),
  }));
}

/** Keeps what an editor shows of a run on a module. Returns the result's id. */
export async function saveModuleResult(
  { workspace }: RunContext,
  design: Design,
  { mutation, ...facts }: Facts,
  coverage: Pick<CodeCoverage, "files"> | undefined,
): Promise<string> {
  const files = new AnchoredFiles(workspace);
  const survivors = await Promise.all(
    (mutation?.survivors ?? []).map(async ({ id, change, changedOutputs, ...place }) => ({
      ...(await files.anchor(place)),
      id,
      change,
      changedOutputs,
    })),
  );
  // A grade's folder is a scratch one, so there the module itself is the subject.
  const isGrade = facts.kind === "grade";
  const id = resultId(facts.kind, isGrade ? `${design.file}\0${design.top}` : design.outDir);
  const result = {
    ...facts,
    name: design.request.top,
    place: await files.anchor(design),
    ...(!isGrade && { out: design.outDir }),
    ...(mutation && { mutation: { killed: mutation.killed, total: mutation.total, survivors } }),
  };
  await saveResult(workspace, id, result, coverage?.files);
  return id;
}

export async function saveGrade(run: RunContext, design: Design, report: GradeReport, files: CodeCoverage["files"]) {
  const outcome = report.passed && report.failures.length === 0 ? "clean" : "inconclusive";
  const { coverage, mutation } = report;
  await saveModuleResult(run, design, { kind: "grade", outcome, findings: [], ...coverage, mutation }, { files });
}

/** Whether the run did again what had shown a finding that it no longer has. */
function disproves({ job, evidence }: Work, dir: string, { out, test, seed, request }: StoredEvidence): boolean {
  const { design, structural } = job;
  if (out !== design.outDir || !isDeepStrictEqual(request?.params ?? {}, design.request.params ?? {})) return false;
  if (test.startsWith(`${STRUCTURAL_TESTS}::`)) return structural?.finished === true;
  if (evidence?.closed.some((record) => folderOfBug(job, { record }) === dir)) return true;
  return (structural?.ownTests ?? []).some((own) => own.id === test && own.seed === seed && own.status === "passed");
}

/** Keeps a verification's result, marks the lines of its findings, and notes which earlier ones are gone. */
export async function saveVerification(work: Work, conclusion: Conclusion, request: VerifyRequest): Promise<void> {
  const { run, design, structural } = work.job;
  const { workspace } = run;
  const standing = [...conclusion.findings, ...conclusion.waivedFindings].map(({ dir }) => dir);
  for (const { mode, finding, folder } of await listFindings(workspace)) {
    const evidence = mode === "verify" && (await readEvidence(workspace, folder).catch(() => undefined));
    if (!evidence) continue;
    if (standing.includes(finding.dir)) {
      await anchorFinding(workspace, folder, [finding, ...(await verifyFindingPlaces(workspace, evidence))]);
    } else if (work.tampered.length === 0 && disproves(work, finding.dir, evidence)) {
      await noteReplay(workspace, folder, "fixed");
    }
  }

  const coverage = work.evidence?.run.coverage ?? structural?.coverage;
  const { source, spec, params, simulator } = request;
  const facts: Facts = {
    kind: conclusion.scope,
    outcome: conclusion.outcome,
    explanation: conclusion.doubts[0] ?? conclusion.findings[0]?.reason,
    findings: conclusion.findings.map(({ dir }) => dir),
    lines: coverage?.lines,
    mutation: conclusion.mutation,
    verdicts: verdictsOf(work.evidence?.run.tests ?? structural?.ownTests ?? []),
    verify: { source, top: design.request.top, out: design.outDir, spec, params, simulator },
  };
  await saveModuleResult(run, design, facts, coverage);
}
