import { rm } from "node:fs/promises";
import path from "node:path";
import type { FuzzCampaignReport, FuzzCampaignRequest } from "../../protocol/campaign";
import { inlineCode } from "../../protocol/markdown";
import type { Status } from "../../protocol/parts";
import { asStep, type ShownRow, showConclusion, showFindings, showRows, statusOf } from "../../run/campaign/display";
import { type Ledger, openLedger } from "../../run/campaign/ledger";
import { coresFor, memberFailure, memberRun, refuseCommonFailure, workThrough } from "../../run/campaign/member";
import type { RunContext } from "../../run/context";
import { prepareJob, runJob } from "../run";
import { counted, percentOf } from "../wording";
import { isFolder } from "./files";
import { rememberCoverage } from "./history";
import { type Member, type Plan, planCampaign, planSchema } from "./plan";
import { campaignReport, headlineOf, notesOn } from "./report";
import { type Budget, nextSlice, roomIn, type Slice } from "./schedule";
import { rowOf, type SliceResult, Slices } from "./slices";
import { leaveTo, recallStranded, standInFor } from "./stand-ins";

interface Campaign {
  request: FuzzCampaignRequest;
  budget: Budget;
  ledger: Ledger<Plan>;
  startedAt: number;
}

function shown({ row }: Member, status: Status): ShownRow {
  return { ...row, name: row.target.function, file: row.target.file, line: row.target.line, status };
}

function showGoal(
  { stream, model }: RunContext,
  { file, changed }: FuzzCampaignRequest,
  budget: Budget,
  status: Status,
) {
  const means = model ? `with ${inlineCode(model.id)}` : "by rule";
  const what = changed === undefined ? "Its best targets" : `What reaches a change since ${inlineCode(changed)}`;
  const title = `Fuzz ${file === "." ? "the workspace" : file}`;
  const description = `${what}, for ${budget.seconds} s on ${counted(budget.cores, "core")}, ${means}`;
  stream.put("goal", { type: "goal", title, description, status });
}

/** A target counts as done after its first slice, and the later slices are one step, so that the count only rises. */
function showProgress({ stream }: RunContext, { ledger: { plan }, budget }: Campaign, running: readonly Slice[]): void {
  const sharing = plan.members.filter(({ standing }) => !standing.isOver).slice(0, roomIn(budget));
  const rows = plan.members.flatMap((member, at) => {
    if (member.standing.slices > 0) return shown(member, statusOf(member.row));
    if (running.some(({ target }) => target === at)) return shown(member, "in_progress");
    return sharing.includes(member) ? shown(member, "pending") : [];
  });
  const isSharing = running.some(({ target }) => plan.members[target]?.standing.slices);
  showRows(stream, rows, {
    id: "share",
    content: "Share the rest of the time",
    status: isSharing ? "in_progress" : "pending",
  });
  const total = (amount: (member: Member) => number) => plan.members.reduce((sum, member) => sum + amount(member), 0);
  stream.put("progress", {
    type: "progress",
    message: `Fuzzing: ${counted(
      total(({ row }) => row.executions),
      "input",
    )}`,
    current: Math.round(total(({ standing }) => standing.spent) / budget.cores),
    total: Math.round(budget.seconds),
  });
}

/** Where two functions of a file meet the same error before any fuzzing, the file is at fault, and the rest would too. */
function spreadFailure(members: readonly Member[], { site, row: { outcome, explanation } }: Member): void {
  const inFile = members.filter((member) => member.site.file === site.file);
  const alike = inFile.filter(
    ({ standing, row }) => standing.isOver && row.executions === 0 && row.explanation === explanation,
  );
  if (alike.length < 2 || !/error\b/i.test(explanation ?? "") || inFile.some(({ row }) => row.executions > 0)) return;
  for (const member of inFile.filter(({ standing }) => standing.slices === 0 && !standing.isOver)) {
    member.row = { ...member.row, outcome, explanation };
    member.standing = { ...member.standing, slices: 1, isOver: true };
  }
}

async function runSlice(run: RunContext, { ledger, startedAt }: Campaign, slices: Slices, slice: Slice): Promise<void> {
  const { plan } = ledger;
  const member = plan.members[slice.target];
  if (!member) return;
  const isInternal = standInFor(plan.members, member) && (await slices.isInternal(member, slice.target));
  // It is looked for again, since the first may have failed in the meantime.
  const standIn = isInternal && standInFor(plan.members, member);
  if (standIn) return leaveTo(member, standIn);
  const failed = (error: unknown): SliceResult => ({
    row: {
      ...member.row,
      outcome: member.row.outcome === "bug" ? "bug" : "error",
      explanation: memberFailure(run, ledger, error),
    },
    standing: { ...member.standing, slices: member.standing.slices + 1, isOver: true },
  });
  const step = {
    row: slice.target,
    tool: "fuzz",
    parameters: { function: member.site.function, file: member.site.file },
  };
  await asStep(run, ledger, step, async (stream) => {
    const { firstExecutionAt, ...result } = await slices.fuzz(member, slice, stream).catch(failed);
    if (firstExecutionAt)
      plan.firstExecutionMs = Math.min(plan.firstExecutionMs ?? Number.POSITIVE_INFINITY, firstExecutionAt - startedAt);
    Object.assign(member, result);
    spreadFailure(plan.members, member);
    recallStranded(plan.members);
    return member.row;
  }).finally(ledger.save);
}

function fuzzAll(outer: RunContext, campaign: Campaign): Promise<void> {
  const { ledger, budget, request } = campaign;
  const running = new Set<Slice>();
  return workThrough(outer, (run) => {
    const slices = new Slices(run, request);
    return () => {
      const standings = ledger.plan.members.map(({ standing }) => standing);
      const slice = nextSlice(standings, [...running], budget);
      if (!slice) return void showProgress(run, campaign, [...running]);
      running.add(slice);
      return runSlice(run, campaign, slices, slice).finally(() => running.delete(slice));
    };
  });
}

/** A file with one target is an ordinary run, with all its steps on show. */
async function fuzzAlone(
  run: RunContext,
  request: FuzzCampaignRequest,
  { site, wanted }: Member,
): Promise<FuzzCampaignReport> {
  const job = await prepareJob(memberRun(run, 0), { ...request, file: site.file, function: wanted });
  const { report, state } = await runJob(job);
  return {
    ...report,
    targets: [rowOf(report, Math.max(0, job.limits.time - state.secondsLeft) * (request.jobs ?? 1))],
  };
}

/** Fuzzes the best targets of a file or folder, or those that reach what has changed. */
export async function runFuzzCampaign(run: RunContext, request: FuzzCampaignRequest): Promise<FuzzCampaignReport> {
  const { workspace, stream } = run;
  const startedAt = Date.now();
  const budget = { seconds: request.time ?? run.settings.fuzz.time, cores: coresFor(request.jobs) };
  const isOfChanges = request.changed !== undefined;
  const isOfFile = !isOfChanges && !isFolder(run, request.file);
  if (!isOfFile) showGoal(run, request, budget, "in_progress");
  const ledger = await openLedger(run, planSchema, () => planCampaign(run, request, budget));
  const { members } = ledger.plan;
  if (isOfFile && members[0] && members.length === 1) return fuzzAlone(run, request, members[0]);

  showGoal(run, request, budget, "in_progress");
  if (members.length > 0) {
    await fuzzAll(run, { request, budget, ledger, startedAt }).finally(() => showFindings(stream, ledger, "all"));
  }
  await refuseCommonFailure(
    ledger,
    members.map(({ row }) => row),
  );
  const report = campaignReport(ledger.plan, showFindings(stream, ledger, "all"), isOfChanges);
  // Each target keeps an unconfirmed finding in a folder of its own, though the fault is one.
  for (const { finding } of ledger.sightings) {
    const isDuplicate = finding.verdict === "unconfirmed" && !report.findings.some(({ dir }) => dir === finding.dir);
    if (isDuplicate)
      await rm(workspace.statePath("findings", path.basename(finding.dir)), { recursive: true, force: true });
  }
  const measured = members.flatMap(({ site, row }) =>
    row.coverage ? { site, share: percentOf(row.coverage.lines) / 100 } : [],
  );
  if (measured.length > 0) await rememberCoverage(workspace, measured);

  const rows = members
    .map((member, at) => shown({ ...member, row: report.targets[at] ?? member.row }, statusOf(member.row)))
    .filter(({ outcome }) => outcome !== "skipped");
  if (rows.length > 0) showRows(stream, rows);
  showGoal(run, request, budget, "completed");
  const notes = notesOn(ledger.plan, report);
  showConclusion(stream, { outcome: report.outcome, headline: headlineOf(report, request), rows, notes });
  return report;
}
