/** Runs given inputs, one at a time and under a watchdog, and measures what they cover. */
import { once } from "node:events";
import { readFileSync } from "node:fs";
import path from "node:path";
import { setImmediate, setTimeout } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import type { Task, Thrown } from "../../interpreted/protocol";
import { reachableUnits, type Unit } from "../units";
import { describe, framesOf, reportOf, send, targetFrame } from "./report";
import { exit, type Fuzz, type Runtime } from "./runtime";

const MOST_BYTES = 1536 * 1024 * 1024;
const HANDLER = "__faultlineInterrupt";
const SAMPLES = 12;
/** For an error that a timer throws after the call has returned. */
const AFTERMATH_MS = 20;
/** A call that computed for less of its time than this, and for fewer milliseconds, is not shown to be in a loop. */
const WAITING_SHARE = 0.2;
const ENOUGH_MS = 2000;

type Stack = Thrown["stack"];

/** The frames that all samples share. The innermost of them holds the loop, at the first line that it was seen on. */
function commonStack(samples: readonly Stack[]): Stack {
  const outermostFirst = samples.filter(({ length }) => length > 0).map((stack) => stack.toReversed());
  const common: Stack = [];
  for (const [depth, frame] of (outermostFirst[0] ?? []).entries()) {
    const others = outermostFirst.map((stack) => stack[depth]);
    if (others.some((other) => other?.file !== frame.file || other.function !== frame.function)) break;
    const lines = others.map((other) => other?.line ?? frame.line);
    common.unshift({ ...frame, line: Math.min(...lines) });
    if (new Set(lines).size > 1) break;
  }
  return common.length > 0 ? common : (samples[0] ?? []);
}

function usage() {
  const { user, system } = process.cpuUsage();
  return { at: Date.now(), computedMs: (user + system) / 1000, pending: process.getActiveResourcesInfo().length };
}

/** An idle call that has started no timer, request or process waits for a promise that nothing will settle. */
function isWaitingSince(before: ReturnType<typeof usage>, isIdle: boolean): boolean {
  const now = usage();
  if (now.computedMs - before.computedMs >= Math.min((now.at - before.at) * WAITING_SHARE, ENOUGH_MS)) return false;
  return !isIdle || now.pending > before.pending;
}

/** Returns the function that sets the time by which the current input must end; zero for none. */
async function startWatchdog(runtime: Runtime, onStopped: () => void): Promise<(due: number) => void> {
  const deadline = new BigInt64Array(new SharedArrayBuffer(8));
  let samples: Stack[] = [];
  let before = usage();
  const interrupt = (kind: string): void => {
    if (Atomics.load(deadline, 0) === 0n) return;
    const limit = Error.stackTraceLimit;
    Error.stackTraceLimit = 1000;
    samples.push(framesOf(runtime, runtime.sitesOf(new Error(), { isQuiet: true })));
    Error.stackTraceLimit = limit;
    if (kind === "timeout" && samples.length < SAMPLES) return;
    const sampled = commonStack(samples);
    const isIdle = sampled.length === 0;
    const stack = isIdle ? targetFrame(runtime) : sampled;
    const isWaiting = isWaitingSince(before, isIdle);
    const message = kind === "timeout" ? "The call did not return" : "The call took too much memory";
    const report = reportOf(runtime, message, stack);
    send({ event: "ran", thrown: { kind, classes: [], message, stack, origin: "operation", report, isWaiting } });
    onStopped();
    exit(0);
  };
  Object.defineProperty(globalThis, HANDLER, { value: interrupt });
  const workerData = { deadline, mostBytes: MOST_BYTES, handler: HANDLER };
  await once(new Worker(path.join(runtime.settings.templates, "watchdog.cjs"), { workerData, execArgv: [] }), "online");
  return (due) => {
    Atomics.store(deadline, 0, BigInt(Math.round(due)));
    samples = [];
    before = usage();
  };
}

/** Sends `ran` for each input, then calls `onEnd`. A hang ends the process, and the inputs after it are not run. */
export async function runEach(runtime: Runtime, fuzz: Fuzz, task: Exclude<Task, { mode: "fuzz" }>, onEnd: () => void) {
  const { inputs, seconds } = task;
  if (inputs.length === 0) return;
  const setDeadline = await startWatchdog(runtime, onEnd);
  let thrown: Thrown | undefined;
  const note = (error: unknown): void => {
    thrown ??= describe(runtime, error);
  };
  let abandon = (): void => undefined;
  process.on("uncaughtException", (error) => {
    note(error);
    abandon();
  });
  const last = task.mode === "cover" ? Date.now() + task.milliseconds : Number.POSITIVE_INFINITY;
  for (const file of inputs) {
    if (Date.now() > last) break;
    const data = readFileSync(file);
    thrown = undefined;
    setDeadline(Date.now() + seconds * 1000);
    await new Promise<void>((resolve) => {
      abandon = resolve;
      (async () => fuzz(data))().catch(note).finally(resolve);
    });
    await (inputs.length === 1 ? setTimeout(AFTERMATH_MS) : setImmediate());
    setDeadline(0);
    send({ event: "ran", thrown });
  }
  onEnd();
}

/** Sends the counts of each function that has run, or that the target can reach. */
export function sendCoverage({ files, counts, settings }: Runtime): void {
  // A file that would not load one way was compiled again for the other.
  const loaded = [...new Map(files.map((counted) => [counted.file, counted])).values()];
  const runsOf = new Map<Unit, number>();
  for (const { base, units } of loaded) {
    for (const unit of units) runsOf.set(unit, unit.entry === undefined ? 0 : (counts[base + unit.entry] ?? 0));
  }
  const target = loaded
    .find(({ file }) => file === settings.file)
    ?.units.findLast(({ start }) => start === settings.start);
  const reached = reachableUnits(
    loaded,
    [...runsOf].flatMap(([unit, runs]) => (runs > 0 || unit === target ? unit : [])),
  );
  for (const { file, base, units } of loaded) {
    const countOf = (counter: number) => counts[base + counter] ?? 0;
    for (const unit of units.filter((each) => each.entry !== undefined && reached.has(each))) {
      const lines = new Map<number, number>();
      for (const [line, counter] of unit.lines) lines.set(line, Math.max(lines.get(line) ?? 0, countOf(counter)));
      const branches = unit.branches.map(([line, counter]) => ({ line, taken: countOf(counter) > 0 }));
      const { line, endLine } = unit;
      send({ event: "function", file, line, endLine, function: unit.name, lines: [...lines], branches });
    }
  }
  send({ event: "covered", targetRuns: (target && runsOf.get(target)) ?? 0 });
}
