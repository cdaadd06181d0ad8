import { z } from "zod";
import {
  type VerifyCampaignReport,
  type VerifyCampaignRequest,
  type VerifyRow,
  verifyRowSchema,
} from "../../protocol/campaign";
import { type Finding, outcomeOf } from "../../protocol/findings";
import { escapeMarkdown, inlineCode } from "../../protocol/markdown";
import type { Status } from "../../protocol/parts";
import type { MutationScore } from "../../protocol/verify";
import { counted } from "../../protocol/wording";
import {
  asStep,
  named,
  type ShownRow,
  showConclusion,
  showFindings,
  showRows,
  statusOf,
} from "../../run/campaign/display";
import { type Ledger, openLedger } from "../../run/campaign/ledger";
import { coresFor, memberFailure, memberRun, refuseCommonFailure, workThrough } from "../../run/campaign/member";
import { mergeFindings, withMerged } from "../../run/campaign/merge";
import type { RunContext } from "../../run/context";
import { runVerify } from "../run";
import { findModules, type Module } from "./modules";

const survivorsSchema = z.array(
  z.object({
    id: z.string(),
    file: z.string(),
    line: z.number(),
    change: z.string(),
    diff: z.string(),
    changedOutputs: z.array(z.string()),
  }),
);

const memberSchema = z.object({
  source: z.string(),
  out: z.string(),
  row: verifyRowSchema,
  mutation: z
    .object({
      killed: z.number(),
      total: z.number(),
      gate: z.number(),
      survivors: survivorsSchema,
      waived: survivorsSchema,
    })
    .optional(),
  /** `stopped`: it waits for a person, or its model gave up, and a resumed campaign goes on with it. */
  state: z.enum(["waiting", "begun", "stopped", "done"]),
});
type Member = z.infer<typeof memberSchema>;

function newMember({ name, file, source, out }: Module): Member {
  const tests = { passed: 0, failed: 0 };
  return {
    source,
    out,
    state: "waiting",
    row: { module: name, file, outcome: "skipped", seconds: 0, tests, findings: [] },
  };
}

function shown(row: VerifyRow, status = statusOf(row)): ShownRow {
  return { ...row, name: row.module, line: 1, status };
}

async function verifyOne(run: RunContext, request: VerifyCampaignRequest, ledger: Ledger<Member[]>, member: Member) {
  const row = ledger.plan.indexOf(member);
  const { module, file } = member.row;
  const { config, simulator, interactionMode, fresh } = request;
  const own = { source: member.source, top: module, out: member.out, config, simulator, interactionMode, fresh };
  const resumed = member.state !== "waiting";
  const startedAt = Date.now();
  member.state = "begun";
  await ledger.save();
  await asStep(run, ledger, { row, tool: "verify", parameters: { module, file } }, async (stream) => {
    try {
      const { reason, resumable, ...report } = await runVerify({ ...memberRun(run, row), stream, resumed }, own);
      const explanation = report.outcome === "inconclusive" ? (reason ?? report.findings[0]?.reason) : undefined;
      // Parsing drops what a row has no place for.
      member.row = verifyRowSchema.parse({ ...report, module, file, explanation, seconds: 0 });
      member.mutation = report.mutation;
      member.state = resumable ? "stopped" : "done";
    } catch (error) {
      member.row = { ...member.row, outcome: "error", explanation: memberFailure(run, ledger, error) };
      member.state = "done";
    }
    member.row.seconds = Math.round((Date.now() - startedAt) / 100) / 10;
    return member.row;
  }).finally(ledger.save);
}

function verifyAll(outer: RunContext, request: VerifyCampaignRequest, ledger: Ledger<Member[]>): Promise<void> {
  const waiting = ledger.plan.filter(({ state }) => state !== "done");
  const running = new Set<Member>();
  const statusNow = (member: Member) =>
    running.has(member) ? "in_progress" : waiting.includes(member) ? "pending" : undefined;
  return workThrough(outer, (run) => () => {
    const member = running.size < coresFor(request.jobs) ? waiting.shift() : undefined;
    if (!member)
      return void showRows(
        run.stream,
        ledger.plan.map((each) => shown(each.row, statusNow(each))),
      );
    running.add(member);
    return verifyOne(run, request, ledger, member).finally(() => running.delete(member));
  });
}

function mutationOf(members: readonly Member[]): MutationScore | undefined {
  const [first, ...others] = members.flatMap(({ mutation }) => mutation ?? []);
  return (
    first &&
    others.reduce(
      (all, next) => ({
        gate: all.gate,
        killed: all.killed + next.killed,
        total: all.total + next.total,
        survivors: [...all.survivors, ...next.survivors],
        waived: [...all.waived, ...next.waived],
      }),
      first,
    )
  );
}

function reportOf(members: readonly Member[], findings: Finding[]): VerifyCampaignReport {
  const modules = members.map(({ row }) => withMerged(row, findings));
  const unfinished = modules
    .filter((row) => row.outcome !== "clean" && row.findings.length === 0)
    .map(({ module }) => module);
  const total = (key: keyof VerifyRow["tests"]) => modules.reduce((sum, { tests }) => sum + tests[key], 0);
  const mutation = mutationOf(members);
  const isFunctional = modules.length > 0 && modules.every(({ scope }) => scope === "functional");
  return {
    outcome: outcomeOf(findings, unfinished.length === 0),
    ...(unfinished.length > 0 && { reason: `${named(unfinished)} could not be verified.` }),
    scope: isFunctional ? "functional" : "structural",
    stages: modules.map((row) => ({ name: row.module, status: statusOf(row) })),
    tests: { passed: total("passed"), failed: total("failed") },
    ...(mutation && { mutation }),
    findings,
    resumable: members.some(({ state }) => state === "stopped"),
    modules,
  };
}

function headlineOf({ outcome, scope, reason, findings, modules }: VerifyCampaignReport, changed = ""): string {
  if (modules.length === 0)
    return `**Nothing to verify:** no module, and nothing that one uses, has changed since ${inlineCode(changed)}.`;
  const all = counted(modules.length, "module");
  const confirmed = findings.filter(({ verdict }) => verdict === "confirmed").length;
  const headline = {
    bug: `**${counted(confirmed, "confirmed bug")} in ${all}.**`,
    clean: `**No ${scope === "structural" ? "structural fault" : "bug"} found in ${all}.**`,
    inconclusive: `**Inconclusive for ${modules.filter((row) => row.outcome !== "clean").length} of ${all}.**`,
  }[outcome];
  const unconfirmed = findings.length > confirmed && `${counted(findings.length - confirmed, "unconfirmed finding")}.`;
  return [headline, unconfirmed, reason && escapeMarkdown(reason)].filter(Boolean).join(" ");
}

/** Verifies every module of a folder, a filelist or a file, or those that a change bears on. */
export async function runVerifyCampaign(
  run: RunContext,
  request: VerifyCampaignRequest,
): Promise<VerifyCampaignReport> {
  const { stream } = run;
  const { source, changed } = request;
  const showGoal = (status: Status) => {
    const what =
      changed === undefined ? "Every module" : `Each module that a change since ${inlineCode(changed)} bears on`;
    const description = `${what}, with ${run.model ? inlineCode(run.model.id) : "no model"}`;
    stream.put("goal", {
      type: "goal",
      title: `Verify ${source === "." ? "the workspace" : source}`,
      description,
      status,
    });
  };
  showGoal("in_progress");
  const ledger = await openLedger(run, z.array(memberSchema), async () =>
    (await findModules(run, request)).map(newMember),
  );
  if (ledger.plan.length > 0) await verifyAll(run, request, ledger).finally(() => showFindings(stream, ledger, "all"));
  await refuseCommonFailure(
    ledger,
    ledger.plan.map(({ row }) => row),
  );

  // A module's verdict is the last word on its findings: the user may have waived one, or a later stage withdrawn it.
  const standing = new Set(ledger.plan.flatMap(({ row }) => row.findings.map(({ dir }) => dir)));
  const sightings = ledger.sightings.filter(
    ({ row, finding }) => standing.has(finding.dir) || ledger.plan[row]?.row.outcome === "error",
  );
  const report = reportOf(ledger.plan, mergeFindings(sightings));
  const [first] = report.modules.flatMap((row) => row.report ?? []);
  const notes = [
    first && !run.model && "No model was used, so Faultline did not check behaviour against a specification.",
    first && `Each module has a report, such as ${inlineCode(first)}.`,
    report.resumable && "Resume goes on with those that stopped.",
  ].filter((note) => typeof note === "string");
  showGoal("completed");
  const rows = report.modules.map((row) => shown(row));
  showConclusion(stream, { outcome: report.outcome, headline: headlineOf(report, changed), rows, notes });
  return report;
}
