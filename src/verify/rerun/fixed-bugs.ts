import { inlineCode } from "../../protocol/markdown";
import { namesTest } from "../../protocol/overview";
import { bugsFile } from "../evidence/bugs";
import { runNamedTests, withinOut } from "../evidence/selection";
import { hashFiles, isFile, readIfPresent } from "../files/find";
import type { Job } from "../job";
import type { TestResult } from "../simulators/results";
import { type BugRecord, parseBugRecords, withClosed } from "../tags/bug-records";
import { followLocations } from "./bug-locations";

/**
 * Brings bugs.md up to date with the design. Each Location follows its code. A record whose tests now pass with every
 * seed is closed, and one whose tests fail again is opened.
 */
export async function updateBugRecords(job: Job): Promise<void> {
  const { workspace, stream } = job.run;
  const file = bugsFile(job);
  const markdown = await followLocations(job);
  const { records } = parseBugRecords(markdown);
  const results = await runCited(job, records);
  const states = (record: BugRecord) => record.tests.map((name) => stateOf(withinOut(name, job), results));
  const standing = records.filter((record) => states(record).every((state) => state === "fails"));

  // A test that two bugs broke goes on failing until both are fixed.
  const failsOnAnother = (name: string) => standing.some(({ tests }) => tests.includes(name));
  const isClosed = (record: BugRecord) => {
    const own = states(record).filter(
      (state, index) => state !== "fails" || !failsOnAnother(record.tests[index] ?? ""),
    );
    if (own.includes("missing") && !own.includes("fails")) return record.closed === true;
    return own.length > 0 && own.every((state) => state === "passes");
  };
  const closed = records.filter(isClosed);
  const isAsMarked = records.every((record) => closed.includes(record) === (record.closed === true));
  const updated = isAsMarked ? markdown : withClosed(markdown, closed);
  if (updated === (await readIfPresent(workspace, file))) return;

  const before = await hashFiles(workspace, [file]);
  await job.files.write(file, updated);
  const fixed = closed.filter((record) => !record.closed).map(({ name }) => inlineCode(name));
  const text =
    fixed.length > 0
      ? `The tests of ${fixed.join(", ")} now pass, so ${inlineCode(file)} lists that as closed.`
      : undefined;
  if (text) stream.put("closed-bugs", { type: "text", text, view: { kind: "notice" } });
  const hasReopened = records.some((record) => record.closed && !closed.includes(record));
  if (!hasReopened) await amendDependents(job, file, before[file], text);
}

/** Neither a fix nor a moved line needs an agent. The documents of the stages that rest on the records get the note. */
async function amendDependents(job: Job, file: string, hashBefore: string | undefined, note?: string): Promise<void> {
  const { workspace } = job.run;
  const ours = await job.files.ours();
  for (const { restsOn, outputs } of Object.values(job.record.stages)) {
    if (restsOn[file] !== hashBefore) continue;
    Object.assign(restsOn, await hashFiles(workspace, [file]));
    if (note === undefined) continue;
    for (const document of Object.keys(outputs).filter(
      (name) => name.endsWith(".md") && name !== file && ours.includes(name),
    )) {
      await job.files.write(
        document,
        `> Since this was written: ${note}\n\n${await readIfPresent(workspace, document)}`,
      );
      Object.assign(outputs, await hashFiles(workspace, [document]));
    }
  }
  await job.record.save();
}

async function runCited(job: Job, records: BugRecord[]): Promise<TestResult[]> {
  const exists = (name: string) => isFile(job.run.workspace, `${job.design.outDir}/${name.replace(/::.*/, "")}`);
  const names = [...new Set(records.flatMap(({ tests }) => tests.map((name) => withinOut(name, job))))].filter(exists);
  const results: TestResult[] = [];
  for (const seed of job.flow.seeds) {
    const undecided = names.filter((name) => stateOf(name, results) !== "fails");
    if (undecided.length > 0) results.push(...(await runNamedTests(job, undecided, seed)).tests);
  }
  return results;
}

function stateOf(name: string, results: TestResult[]): "fails" | "passes" | "missing" {
  const statuses = results.filter(({ id }) => namesTest(name, id)).map(({ status }) => status);
  if (statuses.includes("failed")) return "fails";
  return statuses.length > 0 && !statuses.includes("skipped") ? "passes" : "missing";
}
