import type { Crash, Reproduction } from "../../language";
import { reachableCode } from "../coverage";
import type { Draft, Guess } from "../draft";
import { isRemark } from "../engine/crash";
import type { Facts } from "../facts";
import { type Fuzzer, replay } from "../libfuzzer";
import { identifiers } from "../outline";
import { reachableFrom } from "../preprocessed";
import { isSelfContained } from "../surroundings";
import { isByte, pointee } from "../types";
import { isWholeBuffer } from "./capacity";
import { type Evidence, examine, isFailedCheck } from "./evidence";
import { doubtOfIntent } from "./intent";
import { worksWithOtherData } from "./same-set-up";

/** Crashes that a missing set-up call causes as readily as a bug does. */
const SETUP_KINDS = ["null-dereference", "FPE", "integer-divide-by-zero", "assertion-failure"];
const WAITING =
  /^(?:_+\w*?)?(?:(?:clock_nano|nano|u)?sleep|read|recv\w*|p?poll|p?select|wait\w*|pthread_\w+|futex\w*)$/;
/** A number other than zero, cast to a pointer. */
const FIXED_ADDRESS =
  /\*\s*(?:const\s*|volatile\s*)?\)\s*(?:\(\s*\w+_t\s*\)|[\s(])*(?:0x0*[1-9a-f][\da-f]|[1-9]\d{3})/i;
/** A larger input that takes ten seconds may only be slow. */
const LARGEST_HANG_INPUT = 1024;

/** Why an input may not keep a function's contract. */
export interface Doubt {
  reason: string;
  /** The fault goes away with ordinary values for the numbers whose range the harness had to guess. */
  isOfNumber?: boolean;
}

/** True if a `try` block is still open at the end of this code. */
function isInTry(code: string): boolean {
  const outer = code.replace(/\{[^{}]*\}/g, ";");
  return outer === code ? /\btry\s*\{/.test(code) : isInTry(outer);
}

/** An exception is a bug where nobody meant to throw it, or where it cannot get out. */
function doubtOfException(
  { fn, comments, unit, callers }: Facts,
  { stack, detail }: Evidence,
  crash: Crash,
): string | undefined {
  if (stack.some((frame) => frame.function === "__clang_call_terminate")) return undefined;
  const catching = callers.find(({ before }) => isInTry(before));
  if (catching) return `${catching.function} calls ${fn.name} in a try block, so the exception may be meant for it.`;
  const thrower = stack[stack.findLastIndex((frame) => /^__cxa_(?:re)?throw$/.test(frame.function)) + 1];
  const isOwn = thrower?.function === crash.site?.function;
  // Callers of code that throws the standard types itself must catch those anyway.
  const throwsStandard = reachableFrom(fn.name, unit.source.definitions).some(({ body }) =>
    /\bthrow\s+(?:::)?std::/.test(body),
  );
  return isOwn || throwsStandard || /\bthrows?\b|\bexceptions?\b/i.test(comments)
    ? `Throwing may be how ${fn.name} means to refuse this input, and the harness does not catch it${detail && `: ${detail}`}.`
    : undefined;
}

/** Why this kind of crash is not plainly a bug, whatever the harness. */
function doubtOfKind(facts: Facts, crash: Crash, evidence: Evidence): string | undefined {
  const { fn } = facts;
  if (isFailedCheck(evidence))
    return `A check in the harness fails. That is a bug only if ${fn.name} promises what the check asks, so read it.`;
  if (crash.kind === "uncaught-exception") return doubtOfException(facts, evidence, crash);
  if (crash.kind === "out-of-memory")
    return "The input makes the code ask for a great deal of memory. Nothing shows that it should refuse.";
  if (crash.kind === "abort" || crash.kind === "exit" || crash.kind === "ILL")
    return "The code stops the program itself, which may be how it means to refuse this input.";
  if (crash.kind === "timeout") {
    const isWaiting = evidence.stack.some((frame) => WAITING.test(frame.function));
    const isLarge = Buffer.byteLength(crash.input, "base64") > LARGEST_HANG_INPUT;
    return isWaiting || isLarge
      ? "The call took over ten seconds, but may be waiting or slow, and not stuck."
      : undefined;
  }
  const condition = /^Assertion failed: (.*)/.exec(crash.report)?.[1];
  const isOnArguments = condition === undefined || fn.parameters.some(({ name }) => identifiers(condition).has(name));
  if (crash.kind === "assertion-failure" && crash.site?.function === fn.name && isOnArguments) {
    return `The assertion is on the arguments of ${fn.name}, so it may state what callers must ensure.`;
  }
  return undefined;
}

/** A harness by rule uses the result only as the header allows. Another may make any call, rightly or wrongly. */
function doubtOfPlace(
  { fn }: Facts,
  draft: Draft | undefined,
  evidence: Evidence,
  isUsers: boolean,
): string | undefined {
  const isInPlace = isUsers || [fn.name, ...(draft?.followUps ?? [])].some(evidence.isUnder);
  const isFreedInSameCall = draft !== undefined && !evidence.spansCalls;
  return isInPlace || isFreedInSameCall
    ? undefined
    : `The crash is in a call that the harness makes before or after ${fn.name}. Fuzz that function to confirm it.`;
}

/** Firmware reads registers at fixed addresses, where this machine has nothing. */
function doubtOfHardware({ project, executable }: Fuzzer, { fn }: Facts, crash: Crash): string | undefined {
  if (!["SEGV", "BUS", "null-dereference", "unknown-crash"].includes(crash.kind)) return undefined;
  const user = reachableCode(project, executable, fn.name).find(({ body }) => FIXED_ADDRESS.test(body));
  return user && `${user.name} uses a fixed address, which may be a hardware register that this machine does not have.`;
}

export function couldExplain({ explains }: Guess, evidence: Evidence): boolean {
  switch (explains) {
    case "all":
      return true;
    case "null":
      return evidence.kind === "null-dereference";
    case "setup":
      return SETUP_KINDS.includes(evidence.kind);
    case "state":
      return !(
        evidence.kind === "leak" ||
        evidence.kind === "stack-buffer-overflow" ||
        (evidence.kind === "heap-buffer-overflow" && isInputOverread(evidence))
      );
    case "memory":
    case "position":
      return evidence.isHarnessMemory || evidence.kind === "SEGV";
    case "output":
      return (
        evidence.isHarnessMemory &&
        (!evidence.detail.startsWith("read") || evidence.origin.some((frame) => frame.function === "faultline_output"))
      );
    case "number":
      return false;
  }
}

/** The first thing that the harness had to assume, and that may explain the crash. */
async function doubtOfGuesses(fuzzer: Fuzzer, facts: Facts, guesses: readonly Guess[], crash: Crash) {
  const evidence = examine(fuzzer.project, crash);
  const open = guesses.filter((guess) => couldExplain(guess, evidence) && !isWholeBuffer(facts, guess.text));
  // An assertion runs well until it meets the input that needs what was not set up.
  const isOnlySetUp = crash.kind !== "assertion-failure" && open.every(({ explains }) => explains === "setup");
  return open.length > 0 && isOnlySetUp && (await worksWithOtherData(fuzzer, crash)) ? undefined : open[0]?.text;
}

function isInputOverread({ origin, detail }: Evidence): boolean {
  return (
    detail.startsWith("read") &&
    origin.some((frame) => /^faultline_(?:bytes|terminated|exact_copy)$/.test(frame.function))
  );
}

/** The input with every guessed number set to `value`. The harness takes each from the end, low byte first. */
function withNumbers(input: Buffer, draft: Draft, value: number): Buffer {
  const tail = draft.guessedNumbers.flatMap(({ width }) => [value, ...Array<number>(width - 1).fill(0)]).reverse();
  return Buffer.concat([input.subarray(0, Math.max(0, input.length - tail.length)), Buffer.from(tail)]);
}

/**
 * Looks for a reason why the input may not keep the function's contract. `draft` is the harness's plan, if rules wrote it.
 * Undefined means that none was found.
 */
export async function findDoubt(
  fuzzer: Fuzzer,
  facts: Facts,
  draft: Draft | undefined,
  { harness, crash }: Reproduction,
): Promise<Doubt | undefined> {
  const evidence = examine(fuzzer.project, crash);
  const reason =
    doubtOfKind(facts, crash, evidence) ??
    doubtOfPlace(facts, draft, evidence, harness.origin === "user") ??
    doubtOfHardware(fuzzer, facts, crash) ??
    (await doubtOfIntent(fuzzer.project, facts, crash)) ??
    (await doubtOfGuesses(fuzzer, facts, draft?.guesses ?? [], crash));
  if (reason) return { reason };

  const crashesOn = async (inputs: readonly Buffer[]) => {
    for (const input of inputs) if ((await replay(fuzzer, input, crash))?.signature !== crash.signature) return false;
    return true;
  };
  const numbers = draft?.guesses.filter(({ explains }) => explains === "number" || explains === "position") ?? [];
  if (draft && numbers.length > 0) {
    const input = Buffer.from(crash.input, "base64");
    const isIndependent = await crashesOn([0, 1].map((value) => withNumbers(input, draft, value)));
    const fault = isRemark(crash) ? "It" : "The crash";
    const guessed = numbers.map(({ text }) => text).join(" ");
    if (!isIndependent)
      return { reason: `${fault} depends on a number that the fuzzer chose. ${guessed}`, isOfNumber: true };
  }
  const isInevitable =
    [...SETUP_KINDS, "SEGV", "timeout"].includes(crash.kind) &&
    (await crashesOn([Buffer.alloc(64, "a"), Buffer.alloc(48, 1)]));
  if (!isInevitable) return undefined;
  // An assertion that most inputs fail is more likely a statement of what the function expects.
  const isDueToInput =
    crash.kind !== "assertion-failure" &&
    takesOnlyInput(facts, draft) &&
    (await isSelfContained(fuzzer, facts.fn.name));
  return isDueToInput
    ? undefined
    : { reason: "It crashes on ordinary inputs too, so the function may need set-up that the harness lacks." };
}

/** True if the harness passes nothing but bytes and numbers that are known to be legal. */
function takesOnlyInput({ fn }: Facts, draft: Draft | undefined): boolean {
  const isPlain = fn.parameters.every(({ type }) => {
    const target = pointee(type);
    return target ? isByte(target) && (target.isConst || target.kind !== "void") : type.kind !== "record";
  });
  // A method's object may lack a set-up call too.
  if (!isPlain || !draft || fn.member?.kind === "method") return false;
  return draft.guesses.every(({ explains }) => explains === "output");
}
