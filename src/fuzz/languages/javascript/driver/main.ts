/** The program that runs in the sandbox, on the project's Node: `javascript-driver.js SETTINGS JOB_FILE`. */
import { readFileSync, writeFileSync } from "node:fs";
import type { Job } from "../../interpreted/protocol";
import type { Reading, ReadJob, Settings } from "../facts";
import { reachableUnits } from "../units";
import { fuzzWith, loadEngine } from "./fuzz";
import { describe, send } from "./report";
import { runEach, sendCoverage } from "./run";
import { compiler, exit, startRuntime } from "./runtime";
import { survey } from "./survey";

/** Enough to show a recursion, or the user's frames under a library's. Each costs time at every exception. */
const FRAMES = 40;

async function read(given: Settings, job: ReadJob): Promise<Reading> {
  const { compilerOptionsFor, openProject, readFacts } = compiler(given);
  const compilerOptions = compilerOptionsFor(given.file);
  const runtime = startRuntime({ ...given, compilerOptions }, given.file, false);
  process.on("uncaughtException", () => undefined);
  const facts = readFacts(openProject(given.file, compilerOptions), { ...given, ...job }, await survey(runtime));
  if ("refusal" in facts) return facts;
  const units = runtime.files.flatMap(({ file, units }) => (file === given.file ? units : []));
  const reached = reachableUnits(
    runtime.files,
    units.filter(({ start }) => start === facts.target.start),
  );
  const elsewhere = [...reached].filter((unit) => unit.documented.length > 0 && !units.includes(unit));
  return {
    ...facts,
    compilerOptions,
    documented: [...facts.documented, ...elsewhere.map((unit) => ({ function: unit.name, classes: unit.documented }))],
    words: [...new Set([...reached].flatMap(({ words }) => words))],
  };
}

async function drive(settings: Settings, job: Job): Promise<void> {
  const runtime = startRuntime(settings, job.harness, job.mode === "cover");
  const engine = job.mode === "fuzz" ? loadEngine(runtime) : undefined;
  // What the project starts as it loads, such as a connection, may fail in the sandbox without harm.
  process.on("uncaughtException", () => undefined);
  const fuzz = await runtime.loader.loadHarness().catch((error: unknown) => {
    send({ event: "loaded", thrown: describe(runtime, error) });
    return exit(0);
  });
  send({ event: "loaded" });
  Error.stackTraceLimit = FRAMES;
  runtime.counts.fill(0);
  if (job.mode !== "fuzz") {
    await runEach(runtime, fuzz, job, () => job.mode === "cover" && sendCoverage(runtime));
  } else if (engine) await fuzzWith(runtime, engine, fuzz, job.flags, job.milliseconds);
}

async function main(): Promise<void> {
  const [settings = "", jobFile = ""] = process.argv.slice(2);
  const job: Job | ReadJob = JSON.parse(readFileSync(jobFile, "utf8"));
  if (job.mode === "read") writeFileSync(job.answer, JSON.stringify(await read(JSON.parse(settings), job)));
  else await drive(JSON.parse(settings), job);
}

main().then(
  () => exit(0),
  (error: Error) => {
    writeFileSync(2, `${error.stack}\n`);
    exit(1);
  },
);
