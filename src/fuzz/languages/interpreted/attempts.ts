import { mkdir, rm } from "node:fs/promises";
import path from "node:path";
import { LARGEST_SAMPLE } from "../common/samples";
import { corpusName } from "../common/seeds";
import type { Crash, Fuzzing, FuzzOptions } from "../language";
import { drive, LOADING_MS, outputOf, runInput } from "./driver";
import { crashOf, type Fuzzer } from "./fuzzer";
import type { Task } from "./protocol";

const LEAST_MS = 300;
const MEMORY_MB = 2048;
const COUNT = /^(?:#(\d+)\t|stat::number_of_executed_units: (\d+))/;

export interface Search extends Pick<FuzzOptions, "corpus" | "seconds" | "jobs" | "seed" | "onExecutions"> {
  /** Whether a crash ends the search. */
  isWanted(crash: Crash): boolean;
  /** A folder in which libFuzzer leaves a file under the name of each input that it keeps. */
  features?: string;
}

export interface Searched extends Pick<Fuzzing, "executions" | "seconds" | "crash" | "failure"> {
  /** Every seed has had its turn. */
  hasTriedSeeds: boolean;
}

function flagsFor(fuzzer: Fuzzer, search: Search, index: number, milliseconds: number): string[] {
  return [
    `-timeout=${fuzzer.isImpatient ? 1 : 5}`,
    `-max_total_time=${Math.ceil(milliseconds / 1000)}`,
    `-max_len=${LARGEST_SAMPLE + fuzzer.script.tail(fuzzer.harness)}`,
    // An interpreter runs too few inputs to wait as long as libFuzzer would before it lets them grow.
    "-len_control=20",
    `-rss_limit_mb=${MEMORY_MB}`,
    "-print_final_stats=1",
    // libFuzzer takes a seed of zero for none.
    ...(search.seed === undefined ? [] : [`-seed=${((search.seed + index) % 0x7fffffff) + 1}`]),
    ...(fuzzer.dictionary ? [`-dict=${fuzzer.dictionary}`] : []),
    ...(search.features ? [`-features_dir=${search.features}`] : []),
    search.corpus,
    fuzzer.seeds,
  ];
}

/** What killed the engine, as a hang does. Undefined if the input alone does no harm. */
async function examineArtifact(fuzzer: Fuzzer, corpus: string, input: Buffer): Promise<Crash | undefined> {
  // Left among the starting inputs, it would end every later attempt at once.
  for (const folder of [corpus, fuzzer.seeds]) await rm(path.join(folder, corpusName(input)), { force: true });
  const thrown = await runInput(fuzzer, input, 1);
  if (thrown?.kind === "timeout") fuzzer.isImpatient = true;
  return thrown && crashOf(fuzzer, thrown, input);
}

/** Fuzzes until the time is up or a wanted crash comes. Loading the project does not count as fuzzing. */
export async function search(fuzzer: Fuzzer, options: Search): Promise<Searched> {
  const counts: number[] = [];
  const stop = new AbortController();
  const found: Pick<Searched, "crash" | "failure" | "hasTriedSeeds"> = { hasTriedSeeds: false };
  const executions = () => counts.reduce((sum, count) => sum + count, 0);
  let startedAt: number | undefined;
  const spentMs = () => (startedAt === undefined ? 0 : Date.now() - startedAt);
  const offer = (crash: Crash | undefined): void => {
    if (!crash || stop.signal.aborted || !options.isWanted(crash)) return;
    found.crash = crash;
    stop.abort();
  };

  const attempt = async (): Promise<"again" | "done"> => {
    const index = counts.push(0) - 1;
    const milliseconds = Math.max(1, Math.round(options.seconds * 1000 - spentMs()));
    const count = (value: number, edges?: number): void => {
      counts[index] = Math.max(counts[index] ?? 0, value);
      options.onExecutions?.(executions(), edges);
    };
    let unloaded: string | undefined;
    const plan = ({ artifacts }: { artifacts: string }): Task => ({
      mode: "fuzz",
      milliseconds,
      flags: [`-artifact_prefix=${artifacts}/`, ...flagsFor(fuzzer, options, index, milliseconds)],
    });
    const { result, artifact } = await drive(fuzzer, plan, {
      timeoutMs: milliseconds + LOADING_MS,
      until: stop.signal,
      writes: [options.corpus, ...(options.features ? [options.features] : [])],
      onEvent(event) {
        startedAt ??= Date.now();
        if (event.event === "loaded" && event.thrown) unloaded = fuzzer.script.loadFailure(event.thrown);
        count(event.event === "thrown" ? (event.executions ?? 1) : 0);
        if (event.event === "thrown") offer(crashOf(fuzzer, event.thrown, Buffer.from(event.input, "base64")));
      },
      onLine(line) {
        const match = COUNT.exec(line);
        if (match) count(Number(match[1] ?? match[2]), Number(/ cov: (\d+)/.exec(line)?.[1]) || undefined);
        if (match && line.includes("\tINITED")) found.hasTriedSeeds = true;
      },
    });
    if (!result) return "done";
    if (artifact) {
      offer(await examineArtifact(fuzzer, options.corpus, artifact));
      return !stop.signal.aborted && options.seconds * 1000 - spentMs() > LEAST_MS ? "again" : "done";
    }
    if (unloaded || result.exitCode !== 0) {
      const last = result.timedOut ? "it hung" : outputOf(result).split("\n").at(-1);
      found.failure ??= unloaded ?? `The fuzzer stopped early: ${last}`;
      stop.abort();
    }
    return "done";
  };

  const job = async () => {
    while ((await attempt()) === "again");
  };
  await mkdir(options.corpus, { recursive: true });
  const ended = await Promise.allSettled(Array.from({ length: options.jobs }, job));
  for (const end of ended) if (end.status === "rejected") throw end.reason;
  return { ...found, executions: executions(), seconds: spentMs() / 1000 };
}
