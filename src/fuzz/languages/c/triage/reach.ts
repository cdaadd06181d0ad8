import { randomUUID } from "node:crypto";
import path from "node:path";
import { writeSeeds } from "../../common/seeds";
import type { Crash, Fuzzing, Reachability, Reproduction } from "../../language";
import type { Caller } from "../callers";
import { fuzz } from "../engine/campaign";
import { isRemark } from "../engine/crash";
import { fuzzRound } from "../engine/round";
import type { Facts } from "../facts";
import { tailOf } from "../harness";
import { isSelfContained } from "../surroundings";
import type { TargetFunction } from "../target-function";
import { makesStructs, runGuarded } from "./argument-guard";
import { couldExplain, findDoubt } from "./doubts";
import { blame, examine } from "./evidence";
import { judgeLeak } from "./leaks";
import { minimise } from "./minimise";
import { passesCommandLine, passesWhatItRead } from "./outside-input";
import { type Named, publicEntries } from "./public-callers";
import { builtOrNot } from "./trial-build";

const SECONDS_PER_CALLER = 3;
const KEEPS_CONTRACT =
  "It replays in a fresh process, the fault is in your code, and the input keeps the function's contract.";

/** What one harness shows, whoever wrote it. */
async function judge(entry: TargetFunction, facts: Facts, found: Reproduction): Promise<Reachability> {
  const shown =
    found.crash.kind === "leak" ? await judgeLeak(entry, facts, found) : { feasible: true, reason: KEEPS_CONTRACT };
  if (!shown.feasible) return shown;
  const doubt = await findDoubt(await entry.fuzzer(found.harness), facts, entry.draftOf(found.harness), found);
  if (!doubt) return shown;
  // Nearly any arithmetic overflows on some argument. That says nothing about the code.
  const isExcused = doubt.isOfNumber && isRemark(found.crash) && found.crash.kind !== "leak";
  return { ...shown, feasible: false, reason: doubt.reason, ...(isExcused && { excuse: "number" }) };
}

/** A hang is known by the way in, which through a caller is another. */
function isSameBug(entry: TargetFunction, crash: Crash, other: Crash): boolean {
  if (crash.kind !== "timeout" || other.kind !== "timeout") return other.signature === crash.signature;
  return examine(entry.project, other).passesThrough(crash.signature.slice("timeout@".length));
}

/** Fuzzes a function briefly under its harness by rule, starting from the crashing input, for the same crash. */
async function reproduceThrough(
  entry: TargetFunction,
  crash: Crash,
  payload: Buffer,
): Promise<Reachability | undefined> {
  const { project, facts, site } = entry;
  const harness = entry.harness([]);
  const draft = entry.draftOf(harness);
  if (!facts || !draft) return undefined;
  const built = await builtOrNot(entry, harness);
  if (!built) return undefined;

  const corpus = path.join(project.run.dir, `corpus-${randomUUID()}`);
  await writeSeeds(corpus, [payload, Buffer.from(crash.input, "base64")], tailOf(draft).total);
  await writeSeeds(corpus, [Buffer.from(crash.input, "base64")], 0);
  await built.addSamples?.();
  const fuzzer = { ...built, skips: { ...built.skips, isImpatient: true }, examined: new Set<string>() };
  const known: string[] = [];
  for (let seconds = SECONDS_PER_CALLER; seconds > 0; ) {
    const options = { corpus, seconds, jobs: 1, seed: known.length, known };
    const ran: Fuzzing = isRemark(crash) ? await fuzzRound(fuzzer, options, site) : await fuzz(fuzzer, options);
    seconds = ran.crash ? seconds - ran.seconds : 0;
    if (ran.crash) known.push(ran.crash.signature);
    const found = [ran.crash, ...(ran.remarks ?? [])].find((other) => other && isSameBug(entry, crash, other));
    const again = found && (await minimise(fuzzer, found));
    if (!again || blame(project, site.function, { harness, crash: again }).fault === "harness") continue;
    const shown = await judge(entry, facts, { harness, crash: again });
    if (!shown.feasible) return { feasible: false, reason: shown.reason };
    const reason = `It replays in a fresh process through the public function ${site.function}, called as its declaration asks.`;
    return { feasible: true, reason, reproduction: { harness, crash: again, ...shown.reproduction, entry: site } };
  }
  return undefined;
}

/** What the function's own harness shows. One that the rules did not write may break the contract in ways that they cannot see. */
async function judgeDirectly(subject: TargetFunction, found: Reproduction, payload: Buffer): Promise<Reachability> {
  const { facts, project } = subject;
  const { harness, crash } = found;
  if (!facts) return { feasible: false, reason: "The function could not be analysed, so its contract is not known." };
  const shown = await judge(subject, facts, found);
  // The user's own harness says how the function is meant to be called.
  if (!shown.feasible || harness.origin !== "model") return shown;

  const crossCheck = await reproduceThrough(subject, crash, payload);
  if (crossCheck) return crossCheck.feasible ? shown : crossCheck;
  const guesses = subject.draftOf(subject.harness([]))?.guesses ?? [];
  const open = guesses.find(({ explains }) => ["all", "number", "position"].includes(explains));
  if (open) return { feasible: false, reason: open.text };
  const isWildPointer = ["null-dereference", "SEGV"].includes(crash.kind);
  if (!isWildPointer && !examine(project, crash).isHarnessMemory) return shown;

  const { again } = await runGuarded(subject, facts, found);
  const evidence = again && examine(project, again);
  const isOfCode = isWildPointer
    ? evidence && !makesStructs(harness.source)
    : evidence?.origin.some((frame) => frame.function === "faultline_exact_copy") &&
      !guesses.some((guess) => couldExplain(guess, evidence));
  const reason = "Only the model's harness shows it, with memory or pointers of its own making that may be wrong.";
  return isOfCode ? shown : { feasible: false, reason };
}

/** A program's own functions have no public caller to run, but one of them may pass on outside input unchecked. */
async function throughOutsideInput(
  subject: TargetFunction,
  { harness, crash }: Reproduction,
  payload: Buffer,
): Promise<Reachability | undefined> {
  const { facts, project } = subject;
  if (!facts || harness.origin !== "rule") return undefined;
  // The caller's array has room to spare, so an overrun of the harness's exact copy need not happen there.
  const overrunsInput = examine(project, crash).isHarnessMemory;
  const bodyOf = ({ file, line }: Caller) =>
    facts.unit.source.definitions.find((found) => found.file === file && found.line <= line && line <= found.endLine)
      ?.body ?? "";
  const caller = facts.callers.find(
    (candidate) =>
      passesCommandLine(candidate) || (!overrunsInput && passesWhatItRead(candidate, bodyOf(candidate), payload)),
  );
  if (!caller) return undefined;
  // The caller may have set up globals that the harness left empty.
  if (crash.kind !== "stack-buffer-overflow" && !(await isSelfContained(await subject.fuzzer(harness), facts.fn.name)))
    return undefined;
  const place = `${project.run.workspace.relative(caller.file)}:${caller.line}`;
  const reason = `It replays in a fresh process, and ${caller.function} passes it outside input unchecked at ${place}.`;
  return { feasible: true, reason };
}

/** Looks for evidence that a caller who keeps the contract can cause the crash. */
export async function reach(
  subject: TargetFunction,
  found: Reproduction,
  through: readonly Named[] = [],
): Promise<Reachability> {
  const { facts } = subject;
  const input = Buffer.from(found.crash.input, "base64");
  const payload = input.subarray(0, Math.max(0, input.length - tailOf(subject.draftOf(found.harness)).total));
  const direct = await judgeDirectly(subject, found, payload);
  const shielded = found.harness.origin === "user" ? undefined : facts?.shielded;
  if ((direct.feasible && !shielded) || direct.excuse === "harness") return direct;
  const unchecked = direct.feasible ? await throughOutsideInput(subject, found, payload) : undefined;
  if (unchecked) return { ...direct, ...unchecked };

  const tried: string[] = [];
  // No caller can settle whether the code should refuse to allocate so much.
  const callers = found.crash.kind === "out-of-memory" ? [] : through.length > 0 ? through : (facts?.callers ?? []);
  for await (const entry of publicEntries(subject, callers)) {
    const shown = await reproduceThrough(entry, found.crash, payload);
    if (shown?.feasible) return shown;
    tried.push(entry.site.function);
  }
  const attempt = tried.length > 0 ? ` A short run through ${tried.join(", ")} did not confirm it.` : "";
  return { ...direct, feasible: false, reason: `${direct.feasible ? shielded : direct.reason}${attempt}` };
}
