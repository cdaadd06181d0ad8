import { namesTest } from "../../protocol/overview";
import { rtlFiles, type SourceLine } from "../design/design";
import { readIfPresent } from "../files/find";
import type { Job } from "../job";
import type { TestResult } from "../simulators/results";
import { runTests } from "../simulators/run-tests";
import { quotes } from "../specification";
import { type BugRecord, parseBugRecords } from "../tags/bug-records";
import { readCheckpointList } from "./checkpoints";
import { objectionTo } from "./objections";
import { runNamedTests, withinOut } from "./selection";
import { namesFile } from "./uncovered";

/** A record that the evidence bears out. `failures` are its tests, as they failed on the fresh run. */
export type Bug = { record: BugRecord; location: SourceLine; failures: TestResult[] };

export type BugReview = { file: string; bugs: Bug[]; closed: BugRecord[]; problems: string[] };

export function bugsFile({ design }: Job): string {
  return `${design.outDir}/bugs.md`;
}

/** Holds each record of {OUT}/bugs.md against the specification and the simulator. `seen` are results already at hand. */
export async function reviewBugs(job: Job, seen: TestResult[], waveform: boolean): Promise<BugReview> {
  const file = bugsFile(job);
  const parsed = parseBugRecords((await readIfPresent(job.run.workspace, file)) ?? "");
  const problems = parsed.problems.map(({ line, message }) => `line ${line}: ${message}`);
  const bugs: Bug[] = [];
  for (const record of parsed.records.filter(({ closed }) => !closed)) {
    const reviewed = await reviewRecord(job, record, seen, waveform);
    if (typeof reviewed === "string") problems.push(`line ${record.line}, ${record.name}: ${reviewed}`);
    else bugs.push(reviewed);
  }
  return { file, bugs, closed: parsed.records.filter(({ closed }) => closed), problems };
}

/** The bug, or what its author must mend. */
async function reviewRecord(job: Job, record: BugRecord, seen: TestResult[], waveform: boolean): Promise<Bug | string> {
  const { specification } = job;
  if (record.quote === undefined ? specification.source === "file" : !quotes(specification, record.quote)) {
    const fallback = specification.source === "file" ? "" : ', or write "Spec: none"';
    return `Spec must be a whole statement, copied word for word from ${specification.label}${fallback}.`;
  }
  const location = await findLocation(job, record.location);
  if (!location)
    return `Location must be a line of code in the design: ${rtlFiles(job.design).slice(0, 10).join(", ")}.`;
  const { paths } = await readCheckpointList(job);
  if (paths.length > 0 && !paths.includes(record.checkpoint)) return `${record.checkpoint} is not in checkpoints.md.`;

  const ids = record.tests.map((id) => withinOut(id, job));
  const first = await findFailures(job, ids, seen);
  if (typeof first === "string") return first;

  const failures: TestResult[] = [];
  let checkpointHasCondition = false;
  for (const seed of new Set(first.map((test) => test.seed))) {
    const tests = first.filter((test) => test.seed === seed).map((test) => test.id);
    const fresh = await runTests(job.run, job.design, { tests, seed, waveform });
    checkpointHasCondition ||= fresh.checkpoints.includes(record.checkpoint);
    for (const id of tests) {
      const again = fresh.tests.find((test) => test.id === id);
      if (again?.status !== "failed") return `${id} did not fail again on a fresh run. Make it repeatable.`;
      const objection = objectionTo(again, job.design);
      if (objection) return `${id} ${objection}`;
      failures.push(again);
    }
  }
  if (checkpointHasCondition && !failures.some((test) => test.checkpoints[record.checkpoint])) {
    const hit = [...new Set(failures.flatMap((test) => Object.keys(test.checkpoints)))];
    return `No cited test hits ${record.checkpoint}. File the bug under one that they do hit: ${hit.join(", ") || "none"}.`;
  }
  return { record, location, failures };
}

/** A failure of each cited test, trying every seed of the flow, or what is wrong with the citations. */
async function findFailures(job: Job, ids: string[], seen: TestResult[]): Promise<TestResult[] | string> {
  const results = [...seen];
  // Citing a parametrised test cites each of its variants that fails.
  const failuresOf = (name: string) => results.filter((test) => test.status === "failed" && namesTest(name, test.id));
  const unseen = () => ids.filter((id) => failuresOf(id).length === 0);

  for (const seed of job.flow.seeds) {
    if (unseen().length === 0) break;
    const run = await runNamedTests(job, unseen(), seed);
    if (run.errors.length > 0) return `The cited tests do not run: ${run.errors.join("\n")}`;
    results.push(...run.tests);
  }
  if (unseen().length > 0)
    return `${unseen().join(", ")} does not fail. Cite only failing tests, or remove the record.`;
  const failures = ids.flatMap(failuresOf);
  return failures.filter((test, index) => failures.findIndex((other) => other.id === test.id) === index);
}

/** The file of the design that a Location names, in full or by its last segments. */
export function rtlFileNamed({ design }: Job, name: string): string | undefined {
  const files = rtlFiles(design);
  return files.find((each) => each === name) ?? files.find((each) => namesFile(name, each));
}

async function findLocation(job: Job, { file: name, line }: SourceLine): Promise<SourceLine | undefined> {
  const file = rtlFileNamed(job, name);
  const code = file && (await readIfPresent(job.run.workspace, file))?.split("\n")[line - 1]?.trim();
  return file && code && !code.startsWith("//") ? { file, line } : undefined;
}
