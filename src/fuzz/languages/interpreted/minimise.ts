import type { Crash } from "../language";
import { type Loadable, runInput, runInputs } from "./driver";
import type { Thrown } from "./protocol";
import { judge, toCrash } from "./verdict";

const MOST_CANDIDATES = 200;
const MOST_MILLISECONDS = 3000;
/** On a busy machine, a loop takes this long to compute for enough time to be told from a wait. */
const PATIENT_SECONDS = 40;
/** Each attempt at these takes seconds, or a process. */
const SLOW_KINDS = ["timeout", "out-of-memory", "crash"];
/** A longer input that overflows the stack is nested. Shrunk to the very limit, it would not do so from another caller. */
const LONGEST_RECURSION = 256;

/** A crash, with the exception that it was made from. */
export interface Shown {
  crash: Crash;
  thrown: Thrown;
}

/** Runs of bytes to try without, from half of the input down to single ones. */
function cutsIn(length: number): [start: number, end: number][] {
  const cuts: [number, number][] = [];
  for (let run = length; run >= 1; run = run === 1 ? 0 : Math.ceil(run / 2)) {
    for (let at = 0; at < length; at += run) cuts.push([at, at + run]);
  }
  return cuts.slice(0, MOST_CANDIDATES);
}

/** Starting a process costs far more than an input, so each one tries many cuts, and what the last one's add up to. */
async function shrink(harness: Loadable, original: Buffer, signature: string): Promise<Buffer> {
  const deadline = Date.now() + MOST_MILLISECONDS;
  let input = original;
  let combined: Buffer[] = [];
  while (input.length > 0 && Date.now() < deadline) {
    const whole = input;
    const without = (runs: readonly [number, number][]) =>
      Buffer.from(whole.filter((_, at) => !runs.some(([start, end]) => start <= at && at < end)));
    const cuts = cutsIn(whole.length);
    const candidates = [...cuts.map((cut) => without([cut])), ...combined];
    const { thrown } = await runInputs(harness, candidates, { seconds: 1, milliseconds: MOST_MILLISECONDS });
    const isSame = (index: number) =>
      thrown[index] && toCrash(harness.script, thrown[index], whole).signature === signature;
    const [shortest] = candidates.filter((_, index) => isSame(index)).sort((a, b) => a.length - b.length);
    if (!shortest || shortest.length >= whole.length) break;
    const harmless = cuts.filter((_, index) => isSame(index));
    combined = harmless.map((_, index) => without(harmless.slice(0, index + 1)));
    input = shortest;
  }
  return input;
}

/** What an input shows in a fresh process, unless that is intended. */
export async function show(harness: Loadable, input: Buffer): Promise<Shown | undefined> {
  const first = await runInput(harness, input);
  const thrown = (first?.isWaiting && (await runInput(harness, input, PATIENT_SECONDS))) || first;
  if (!thrown || judge(harness.script, thrown).is === "intended") return undefined;
  return { crash: toCrash(harness.script, thrown, input), thrown };
}

/** The crash as a fresh process shows it, with a short input. Undefined if it does not happen again. */
export async function minimise(harness: Loadable, crash: Crash): Promise<Shown | undefined> {
  const input = Buffer.from(crash.input, "base64");
  const again = await show(harness, input);
  if (!again || SLOW_KINDS.includes(again.crash.kind)) return again;
  if (again.crash.kind === "stack-overflow" && input.length > LONGEST_RECURSION) return again;
  const shorter = await shrink(harness, input, again.crash.signature);
  const shrunk = shorter.length < input.length ? await show(harness, shorter) : undefined;
  return shrunk?.crash.signature === again.crash.signature ? shrunk : again;
}
