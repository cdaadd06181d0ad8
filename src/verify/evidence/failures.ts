import { suspectLines } from "../design/suspects";
import { hidesRtl } from "../files/access";
import type { Job } from "../job";
import type { TestResult } from "../simulators/results";
import type { Stage } from "../stages/stage";
import { doubtAbout, objectionTo } from "./objections";
import { codeOn } from "./source-lines";

const SHOWN_IN_FULL = 3;
const MAX_MESSAGE = 1200;
const MAX_LISTED_HITS = 8;
const MAX_DRIVERS = 24;

/** Failing tests for the agent: the first few with the ports around the failure and the RTL behind them. */
export async function describeFailures(job: Job, stage: Stage, failed: TestResult[]): Promise<string> {
  const shown = failed.slice(0, SHOWN_IN_FULL);
  const signals = hidesRtl(job, stage) ? [] : shown.flatMap((test) => test.failure?.signal ?? []);
  const drivers: string[] = [];
  for (const signal of new Set(signals)) drivers.push(await describeDrivers(job, signal));
  return [
    ...shown.map((test) => describeInFull(job, test)),
    ...failed.slice(SHOWN_IN_FULL).map(describeInBrief),
    ...drivers.filter(Boolean),
  ].join("\n\n");
}

function headingOf({ id, seed, simulated, failure }: TestResult): string {
  const { at, timeNs } = failure ?? {};
  const facts = [simulated && `seed ${seed}`, timeNs !== undefined && `${timeNs} ns`, at && `${at.file}:${at.line}`];
  return `FAILED ${id}${facts.some(Boolean) ? ` (${facts.filter(Boolean).join(", ")})` : ""}`;
}

function describeInBrief(test: TestResult): string {
  return `${headingOf(test)}: ${test.failure?.message.split("\n", 1)[0]?.slice(0, 200) ?? ""}`;
}

function describeInFull({ design }: Job, test: TestResult): string {
  const hits = Object.keys(test.checkpoints);
  const objection = objectionTo(test, design);
  const doubt = !objection && doubtAbout(test);
  const lines = [
    headingOf(test),
    test.failure?.message.slice(0, MAX_MESSAGE),
    test.failure?.recentCycles,
    hits.length > 0 && hits.length <= MAX_LISTED_HITS && `It hit: ${hits.join(", ")}`,
    objection && `No bug record can cite this test: it ${objection}`,
    doubt && `Suspect the test or the reference model first: ${doubt}.`,
  ];
  return lines.filter(Boolean).join("\n");
}

async function describeDrivers({ run, design }: Job, signal: string): Promise<string> {
  const all = await suspectLines(run, design, signal, Number.POSITIVE_INFINITY);
  const lines = all.slice(0, MAX_DRIVERS);
  if (lines.length === 0) return "";
  const code = await codeOn(run.workspace, lines);
  const items = lines.map(({ file, line }, index) => `- ${file}:${line}: ${code[index]}`);
  if (all.length > lines.length) items.push(`- and ${all.length - lines.length} more: read the RTL`);
  return [`The lines that drive ${signal}, direct ones first (any may be at fault):`, ...items].join("\n");
}
