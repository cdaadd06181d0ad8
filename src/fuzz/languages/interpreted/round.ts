import { randomUUID } from "node:crypto";
import { copyFile, mkdir, readdir, readFile, rm } from "node:fs/promises";
import path from "node:path";
import { readText } from "../../../workspace/text";
import { type CountedFunction, tally } from "../common/tally";
import type { Coverage, Crash, Fuzzing, FuzzOptions } from "../language";
import { search } from "./attempts";
import { drive, LOADING_MS, runInputs } from "./driver";
import { crashOf, type Fuzzer } from "./fuzzer";
import type { Thrown } from "./protocol";
import { toCrash } from "./verdict";

const SECONDS_PER_MEASURED_INPUT = 2;
const LEAST_MEASURING_SECONDS = 10;
const LONGEST_UNIT = 8;
const MOST_UNITS = 60;
const NESTING_MS = 2000;
const PARTLY_MEASURED = "Some inputs are too slow to be measured, so the coverage may be higher than it says.";
const BRACKETS = ["[", "(", "{", "<a>", '{"a":', "a=[", "a={a=", "> ", "- "].map((unit) => Buffer.from(unit));

async function filesIn(folder: string): Promise<string[]> {
  return (await readdir(folder)).map((name) => path.join(folder, name));
}

/** Runs inputs for their coverage, for about as long as the round took. `thrown` is what each ended in. */
async function measure(fuzzer: Fuzzer, inputs: string[], seconds: number) {
  const { workspace } = fuzzer.script.run;
  const functions: CountedFunction[] = [];
  const thrown: (Thrown | undefined)[] = [];
  let targetRuns: number | undefined;
  const milliseconds = Math.max(LEAST_MEASURING_SECONDS, seconds) * 1000;
  await drive(fuzzer, () => ({ mode: "cover", inputs, seconds: SECONDS_PER_MEASURED_INPUT, milliseconds }), {
    timeoutMs: milliseconds + LOADING_MS,
    onEvent(event) {
      if (event.event === "ran") thrown.push(event.thrown);
      if (event.event === "function") functions.push({ ...event, file: workspace.relative(event.file) });
      if (event.event === "covered") targetRuns = event.targetRuns;
    },
  });
  if (targetRuns === undefined) return { thrown };
  const counts = await tally(functions, (file) => readText(workspace.absolute(file)).catch(() => ""));
  const exits = thrown.filter((each) => each?.kind === "exit").length;
  const coverage: Coverage = { ...counts, targetRuns, exits, reachedStubs: [] };
  return { thrown, coverage };
}

/** Says so if every input ends in one exception that shows a wrong call or a broken set-up. */
function refusalOfAll({ script }: Fuzzer, thrown: readonly (Thrown | undefined)[]): string | undefined {
  const crashes = thrown.map((each) => each && toCrash(script, each, Buffer.alloc(0)));
  const [first] = crashes;
  const wrongCalls = ["TypeError", ...(script.exceptions.setUpErrors ?? [])];
  if (!first || crashes.some((crash) => crash?.signature !== first.signature)) return undefined;
  if (!thrown[0]?.classes.some((name) => wrongCalls.includes(name))) return undefined;
  return `Every input ends in the same ${first.kind}, so the function needs other arguments or set-up: ${first.message}.`;
}

/** Code behind a missing module or file has not been tested, which the user must hear. */
function setUpNotes({ script }: Fuzzer, thrown: readonly (Thrown | undefined)[]): string[] {
  const { setUpErrors = [] } = script.exceptions;
  const first = thrown.find(
    (each) => each?.origin === "operation" && each.classes.some((name) => setUpErrors.includes(name)),
  );
  return first ? [`Some inputs stop at ${first.kind}: ${toCrash(script, first, Buffer.alloc(0)).message}.`] : [];
}

/** Repeats short inputs and words thousands of times. That finds recursion with no limit, which slowly growing inputs do not. */
async function tryNesting(fuzzer: Fuzzer, { corpus, known }: FuzzOptions): Promise<Crash | undefined> {
  if (fuzzer.hasTriedNesting) return undefined;
  fuzzer.hasTriedNesting = true;
  const { script, harness } = fuzzer;
  const tail = script.tail(harness);
  const stored = await Promise.all((await filesIn(corpus)).map((file) => readFile(file)));
  const short = [...stored.map((input) => input.subarray(0, Math.max(0, input.length - tail))), ...fuzzer.words]
    .filter(({ length }) => length > 0 && length <= LONGEST_UNIT)
    .sort((a, b) => a.length - b.length);
  const units = [...new Set([...BRACKETS, ...short].map((unit) => unit.toString("latin1")))].slice(0, MOST_UNITS);
  const inputs = units.map((unit) => Buffer.from(unit.repeat(script.overflowDepth) + "\0".repeat(tail), "latin1"));
  const { thrown } = await runInputs(fuzzer, inputs, { seconds: NESTING_MS / 4000, milliseconds: NESTING_MS });
  // Slow code is not held against such an input.
  return inputs
    .flatMap(
      (input, index) => (thrown[index]?.kind === "stack-overflow" && crashOf(fuzzer, thrown[index], input)) || [],
    )
    .find(({ signature }) => !known.includes(signature));
}

/** Copies the seeds that reach new code into the corpus, which lasts. Once all have been tried, none is needed again. */
async function keepUsefulSeeds({ seeds }: Fuzzer, corpus: string, useful: ReadonlySet<string>, isDone: boolean) {
  for (const seed of await filesIn(seeds)) {
    if (useful.has(path.basename(seed))) await copyFile(seed, path.join(corpus, path.basename(seed)));
    if (isDone) await rm(seed);
  }
}

/** One round: fuzzes, then measures the corpus. */
export async function fuzzRound(fuzzer: Fuzzer, options: FuzzOptions): Promise<Fuzzing> {
  const features = path.join(fuzzer.script.run.dir, `features-${randomUUID()}`);
  await mkdir(features, { recursive: true });
  try {
    const isWanted = ({ signature }: Crash) => !options.known.includes(signature);
    const { hasTriedSeeds, ...ran } = await search(fuzzer, { ...options, features, isWanted });
    if (ran.failure) return ran;
    const useful = new Set(await readdir(features));
    // An engine that does not say which seeds it kept has them all measured.
    if (useful.size > 0) await keepUsefulSeeds(fuzzer, options.corpus, useful, hasTriedSeeds);
    const stored = await filesIn(options.corpus);
    const inputs = useful.size > 0 && stored.length > 0 ? stored : [...stored, ...(await filesIn(fuzzer.seeds))];
    const { thrown, coverage } = await measure(fuzzer, ["/dev/null", ...inputs], options.seconds);
    const crash = ran.crash ?? (await tryNesting(fuzzer, options));
    // Much code answers the empty input before it does anything.
    const failure = crash ? undefined : refusalOfAll(fuzzer, thrown.slice(1));
    const notes = setUpNotes(fuzzer, thrown);
    if (coverage && thrown.length <= inputs.length) notes.push(PARTLY_MEASURED);
    return { ...ran, ...(crash && { crash }), ...(failure && { failure }), ...(coverage && { coverage }), notes };
  } finally {
    await rm(features, { recursive: true, force: true });
  }
}
