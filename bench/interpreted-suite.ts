// What the benchmarks of Python and JavaScript share: real functions, planted bugs, and a review of what is confirmed.
import { cp } from "node:fs/promises";
import path from "node:path";
import { FileCheckpointer } from "../src/agent/checkpointer";
import { emptyUsage } from "../src/agent/generate";
import { CodeIndex } from "../src/code/code-index";
import { prepareJob, runJob } from "../src/fuzz/run";
import { NO_SANDBOX } from "../src/process/sandbox";
import { surveyWorkspace } from "../src/process/sandbox/confinement";
import { messageOf } from "../src/protocol/errors";
import type { Finding } from "../src/protocol/findings";
import type { Host } from "../src/protocol/host";
import { parseSettings } from "../src/protocol/settings";
import type { RunContext } from "../src/run/context";
import { SessionStore } from "../src/session/store";
import { Stream } from "../src/session/stream";
import { Workspace } from "../src/workspace/workspace";
import type { Figure } from "./figures";
import { describe, fuzzCommand, isConfirmed, replayCommand } from "./fuzz/support/command";
import { chosen } from "./fuzz/support/libraries";
import { applyEdit, type Edit, inScratch } from "./fuzz/support/trees";

const SECONDS = 2;
const PLANTED_SECONDS = 60;

/** A function of a real package. */
export interface RealFunction {
  /** Of the package. `BENCH_ONLY=word,word` picks by it. */
  name: string;
  /** The package with what it imports, ready to run. It is copied, never changed. */
  folder(): Promise<string>;
  file: string;
  function: string;
}

/** A model's reading of a finding that was confirmed in a package as it unpacks. */
export interface Review {
  name: string;
  kind: string;
  /** `documented` is a false alarm about an exception that is documented or thrown on purpose. */
  is: "real" | "documented" | "false";
  reading: string;
}

/** The reading of a parser that recurses as deeply as its input nests. */
export function overflowIn(name: string): Review {
  const reading =
    "Thousands of opening brackets overflow the stack, where other bad input gets the parser's own error.";
  return { name, kind: "stack-overflow", is: "real", reading };
}

export interface Suite {
  functions: readonly RealFunction[];
  planted: readonly (RealFunction & { edit: Edit })[];
  reviews: readonly Review[];
  /** A harness by rule, changed to take the empty input whatever it is given. */
  emptied(harness: string): string;
}

/** A run with no model that may install its engine, in the sandbox. */
function runIn(root: string, home: string): RunContext {
  const host: Host = {
    roots: [root],
    trusted: () => true,
    settings: () => ({}),
    apiKey: async () => undefined,
    approve: async ({ kind }) => ({ answer: kind === "download" ? "approved" : "rejected" }),
  };
  const workspace = new Workspace(host);
  const dir = workspace.statePath("runs", "bench");
  const session = new SessionStore(home, root, () => undefined).create("bench");
  return {
    ...{ id: "bench", dir, resumed: false, workspace, host, model: undefined, usage: emptyUsage() },
    checkpointer: new FileCheckpointer(path.join(dir, "checkpoint.json")),
    code: new CodeIndex(workspace, home),
    // One round, since starting and measuring would take longer than so short a run's others.
    settings: parseSettings({ fuzz: { roundShare: 1 } }),
    stream: new Stream(session, { runId: "bench", messageId: "reply" }),
    signal: new AbortController().signal,
    sandbox: {
      survey: () => surveyWorkspace(workspace, false),
      allowUnconfined: () => Promise.reject(new Error(NO_SANDBOX)),
    },
  };
}

function inCopy<T>({ folder }: RealFunction, work: (root: string, home: string) => Promise<T>): Promise<T> {
  return inScratch(async (scratch) => {
    const root = path.join(scratch, "workspace");
    await cp(await folder(), root, { recursive: true, verbatimSymlinks: true });
    return work(root, path.join(scratch, "home"));
  });
}

/** A harness works if it runs, and covers more lines than the empty input does. */
function tryFunction(suite: Suite, real: RealFunction): Promise<{ works: boolean; findings: Finding[] }> {
  return inCopy(real, async (root, home) => {
    const run = runIn(root, home);
    try {
      const job = await prepareJob(run, { file: real.file, function: real.function, time: SECONDS, seed: 1 });
      const { state, report } = await runJob(job);
      const harness = state.best?.harness ?? state.harness;
      const options = { corpus: path.join(home, "empty"), seconds: 0.01, jobs: 1, seed: 1, known: [] };
      const empty =
        harness &&
        report.coverage &&
        (await job.subject.fuzz({ ...harness, source: suite.emptied(harness.source) }, options));
      const [covered = 0, least = Number.POSITIVE_INFINITY] = [report.coverage, empty?.coverage].map(
        (each) => each?.lines.covered,
      );
      const lines = `${covered} of ${report.coverage?.lines.total} lines, ${least} by the empty input, ${report.executions} inputs`;
      const findings = report.findings.map((finding) => `${describe(finding)} (${finding.message}) ${finding.reason}`);
      console.error(real.name, real.function, lines, report.explanation ?? "", findings);
      if (process.env.BENCH_KEEP)
        await cp(run.workspace.statePath(), path.join(process.env.BENCH_KEEP, real.name), { recursive: true });
      return { works: covered > least, findings: report.findings };
    } catch (error) {
      console.error(real.name, real.function, messageOf(error));
      return { works: false, findings: [] };
    } finally {
      await run.code.dispose();
    }
  });
}

/** It counts if a confirmed finding replays with the bug, and not without it. */
function findsPlanted(bug: Suite["planted"][number]): Promise<boolean> {
  return inCopy(bug, async (root) => {
    const restore = await applyEdit(root, bug.edit);
    const args = [bug.file, bug.function, `--time=${PLANTED_SECONDS}`, "--seed=1", "--yes"];
    const { findings, fuzzedSeconds } = await fuzzCommand(root, args);
    console.error(bug.name, `${fuzzedSeconds} s of fuzzing`, findings.map(describe));
    const finding = findings.find(isConfirmed);
    if (!finding || (await replayCommand(root, finding)) !== 1) return false;
    await restore();
    return (await replayCommand(root, finding)) === 0;
  });
}

function share(
  measure: string,
  results: readonly (readonly [name: string, isGood: boolean])[],
  atLeast: number,
): Figure[] {
  const missed = results.flatMap(([name, isGood]) => (isGood ? [] : `not ${name}`));
  const good = results.length - missed.length;
  const detail = [`${good} of ${results.length}`, ...missed].join("; ");
  return results.length === 0
    ? []
    : [{ measure, value: (100 * good) / results.length, unit: "%", target: { atLeast }, detail }];
}

/** `BENCH_KEEP=FOLDER` keeps each package's harnesses and findings there, for a review. */
export async function runSuite(suite: Suite): Promise<Figure[]> {
  const working: [string, boolean][] = [];
  const confirmed: { title: string; is: Review["is"] | "unread" }[] = [];
  for (const real of chosen(suite.functions)) {
    const { works, findings } = await tryFunction(suite, real);
    working.push([`${real.name} ${real.function}`, works]);
    for (const { kind } of findings.filter(isConfirmed)) {
      const review = suite.reviews.find((each) => each.name === real.name && each.kind === kind);
      confirmed.push({ title: `${real.name} ${kind}`, is: review?.is ?? "unread" });
    }
  }
  const found: [string, boolean][] = [];
  for (const bug of chosen(suite.planted)) found.push([bug.name, await findsPlanted(bug)]);

  const count = (measure: string, kinds: readonly string[], target?: Figure["target"]): Figure => {
    const titles = confirmed.filter(({ is }) => kinds.includes(is)).map(({ title }) => title);
    return { measure, value: titles.length, unit: "findings", ...(target && { target }), detail: titles.join("; ") };
  };
  return [
    ...share("Functions with a working harness", working, 85),
    ...share(`Planted bugs confirmed in ${PLANTED_SECONDS} s of fuzzing`, found, 100),
    count("Documented or deliberate exceptions confirmed", ["documented"], { atMost: 0 }),
    count("Other false alarms, model-labelled", ["false"]),
    count("Real bugs confirmed, model-labelled", ["real"]),
    count("Confirmed and not yet read", ["unread"], { atMost: 0 }),
  ];
}
