import { randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { type ProcessResult, runProcess } from "../../../process/run";
import { type DriverEvent, eventIn, type Job, type Task, type Thrown } from "./protocol";
import type { Script } from "./script";

/** For starting, and for loading a large project. */
export const LOADING_MS = 120_000;
/** Twice as long as in fuzzing, so that an input that is merely slow does not replay. */
const REPLAY_SECONDS = 10;
const SILENCE_MS = 5000;

/** A harness on disk, and the function that it is for. */
export interface Loadable {
  script: Script;
  file: string;
}

interface Watcher {
  timeoutMs: number;
  /** Ends the driver, which is then no error. */
  until?: AbortSignal;
  writes?: readonly string[];
  onEvent(event: DriverEvent): void;
  onLine?(line: string): void;
}

interface Driven {
  /** Undefined if `until` ended it. */
  result: ProcessResult | undefined;
  /** The input that the engine saved as it died. */
  artifact: Buffer | undefined;
}

/** Runs the driver in the sandbox, in a scratch folder. `plan` is given a folder of its own, and one for artifacts. */
export async function drive(
  { script, file }: Loadable,
  plan: (folders: { inputs: string; artifacts: string }) => Task | Promise<Task>,
  { timeoutMs, until, writes = [], onEvent, onLine }: Watcher,
): Promise<Driven> {
  const { run } = script;
  const scratch = path.join(run.dir, `scratch-${randomUUID()}`);
  const inScratch = (name: string) => path.join(scratch, name);
  const [inputs, artifacts, cwd] = [inScratch("inputs"), inScratch("artifacts"), inScratch("work")];
  try {
    for (const folder of [inputs, artifacts, cwd]) await mkdir(folder, { recursive: true });
    const job: Job = { ...(await plan({ inputs, artifacts })), harness: file };
    await writeFile(inScratch("job.json"), JSON.stringify(job));
    const driver = await script.driver();
    const result = await runProcess({
      ...driver,
      args: [...driver.args, inScratch("job.json")],
      cwd,
      timeoutMs,
      signal: until ? AbortSignal.any([run.signal, until]) : run.signal,
      reads: [...run.workspace.roots, path.dirname(file), ...driver.reads],
      writes: [scratch, ...(driver.writes ?? []), ...writes],
      sandbox: run.sandbox,
      onLine(line) {
        const event = eventIn(line);
        if (event) onEvent(event);
        else onLine?.(line);
      },
    }).catch((error: unknown) => {
      if (run.signal.aborted || !until?.aborted) throw error;
      return undefined;
    });
    const saved = (await readdir(artifacts)).find((name) => !name.startsWith("slow-unit"));
    return { result, artifact: saved === undefined ? undefined : await readFile(path.join(artifacts, saved)) };
  } finally {
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** What a driver printed beside its events. */
export function outputOf(result: ProcessResult | undefined): string {
  const lines = result?.stderr.split("\n").filter((line) => !eventIn(line)) ?? [];
  return lines.join("\n").trim();
}

/** Stands for the exception of a driver that hung or died, and so could not give one. */
function deathOf({ script }: Loadable, result: ProcessResult | undefined): Thrown {
  const isHang = !result || result.timedOut;
  const kind = isHang ? "timeout" : result.exceeded ? "out-of-memory" : result.exitCode === 0 ? "exit" : "crash";
  const report = outputOf(result) || (isHang ? "It did not answer, and was stopped." : "It ended without a word.");
  const stack = [{ ...script.target, file: script.run.workspace.absolute(script.target.file) }];
  return { kind, classes: [], message: report.split("\n").at(-1) ?? "", stack, origin: "operation", report };
}

export interface Outcomes {
  /** Why the harness did not load. */
  failure?: Thrown;
  /** What each input threw, in order. It stops short if the time ran out. */
  thrown: (Thrown | undefined)[];
}

/** Runs inputs one after another in a fresh process. `milliseconds` limits them all together. */
export async function runInputs(
  harness: Loadable,
  inputs: readonly Uint8Array[],
  { seconds = REPLAY_SECONDS, milliseconds = Number.POSITIVE_INFINITY } = {},
): Promise<Outcomes> {
  const outcomes: Outcomes = { thrown: [] };
  const stop = new AbortController();
  let deadline: number | undefined;
  let isOutOfTime = false;
  let timer: NodeJS.Timeout | undefined;
  const plan = async (folders: { inputs: string }): Promise<Task> => {
    const fileOf = (index: number) => path.join(folders.inputs, String(index));
    await Promise.all(inputs.map((input, index) => writeFile(fileOf(index), input)));
    return { mode: "run", inputs: inputs.map((_, index) => fileOf(index)), seconds };
  };
  const patience = seconds * 1000 + SILENCE_MS;
  const { result } = await drive(harness, plan, {
    timeoutMs: LOADING_MS + inputs.length * patience,
    until: stop.signal,
    onEvent(event) {
      if (event.event === "loaded" && event.thrown) outcomes.failure = event.thrown;
      if (event.event === "ran") outcomes.thrown.push(event.thrown);
      deadline ??= Date.now() + milliseconds;
      isOutOfTime = deadline - Date.now() < patience;
      clearTimeout(timer);
      timer = setTimeout(() => stop.abort(), Math.min(patience, deadline - Date.now()));
    },
  }).finally(() => clearTimeout(timer));

  if (deadline === undefined) return { failure: deathOf(harness, result), thrown: [] };
  const isCutShort = !outcomes.failure && outcomes.thrown.length < inputs.length && (result || !isOutOfTime);
  if (!isCutShort) return outcomes;
  // A driver may have to end itself to get out of a hang.
  if (outcomes.thrown.at(-1)?.kind !== "timeout") outcomes.thrown.push(deathOf(harness, result));
  const rest = inputs.slice(outcomes.thrown.length);
  if (rest.length === 0 || deadline <= Date.now()) return outcomes;
  const later = await runInputs(harness, rest, { seconds, milliseconds: deadline - Date.now() });
  return { thrown: [...outcomes.thrown, ...later.thrown] };
}

/** What one input throws in a fresh process. */
export async function runInput(harness: Loadable, input: Uint8Array, seconds?: number): Promise<Thrown | undefined> {
  return (await runInputs(harness, [input], seconds === undefined ? {} : { seconds })).thrown[0];
}
