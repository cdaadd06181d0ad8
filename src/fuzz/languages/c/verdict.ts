import path from "node:path";
import { isInside } from "../../../workspace/workspace";
import type { Blame, Crash, Reproduction } from "../language";
import { reachableCode } from "./coverage";
import type { Draft, Guess } from "./draft";
import type { Facts } from "./facts";
import { type Fuzzer, replay } from "./libfuzzer";
import { identifiers } from "./outline";
import { isUserCode, type Project } from "./project";
import { type Frame, parseReport, type SanitizerReport } from "./sanitizer-report";
import { isSelfContained } from "./surroundings";
import { isByte, pointee } from "./types";

/** Crashes that a missing set-up call causes as readily as a bug does. */
const SETUP_KINDS = ["null-dereference", "FPE", "assertion-failure"];
const OWNERSHIP_KINDS = ["double-free", "bad-free", "heap-use-after-free"];
const WAITING =
  /^(?:_+\w*?)?(?:(?:clock_nano|nano|u)?sleep|read|recv\w*|p?poll|p?select|wait\w*|pthread_\w+|futex\w*)$/;
/** A number other than zero, cast to a pointer. */
const FIXED_ADDRESS =
  /\*\s*(?:const\s*|volatile\s*)?\)\s*(?:\(\s*\w+_t\s*\)|[\s(])*(?:0x0*[1-9a-f][\da-f]|[1-9]\d{3})/i;
/** A larger input that takes ten seconds may only be slow. */
const LARGEST_HANG_INPUT = 1024;

/** A crash's report, and whose code and memory it involves. */
export interface Evidence extends SanitizerReport {
  faultsInHarness: boolean;
  /** The harness made the memory that was misused. */
  isHarnessMemory: boolean;
  isOnHarnessStack: boolean;
  passesThrough(name: string): boolean;
}

export function examine(project: Project, crash: Crash): Evidence {
  const report = parseReport(crash.report);
  if (!report) throw new Error("The crash has no report.");
  const isHarness = ({ file }: Frame) =>
    path.isAbsolute(file) && isInside(path.join(project.buildFolder, "harnesses"), file);
  const owner = (frames: Frame[]) => frames.find((frame) => isHarness(frame) || isUserCode(project, frame.file));
  const [faulting, allocating] = [owner(report.stack), owner(report.origin)];
  // With no frame of either kind, the block is libFuzzer's copy of the input.
  const isHarnessMemory = report.origin.length > 0 && (!allocating || isHarness(allocating));
  // A hang or a full stack strikes anywhere, the harness's callbacks included.
  const strikesAnywhere = ["timeout", "stack-overflow"].includes(crash.kind) && crash.site !== undefined;
  return {
    ...report,
    kind: crash.kind,
    faultsInHarness: !strikesAnywhere && (!faulting || isHarness(faulting)),
    isHarnessMemory,
    isOnHarnessStack: isHarnessMemory && report.text.includes("is located in stack of thread"),
    passesThrough: (name) => report.stack.some((frame) => frame.function === name),
  };
}

/** Decides from the report alone whose mistake a crash is. */
export function blame(project: Project, target: string, { harness, crash }: Reproduction): Blame {
  const evidence = examine(project, crash);
  const ofHarness = (reason: string): Blame => ({ fault: "harness", reason });
  // A limit strikes wherever the process happens to be.
  if ((crash.kind === "out-of-memory" || crash.kind === "timeout") && !crash.site)
    return { fault: "code", reason: "The process ran out of memory or time." };
  if (evidence.faultsInHarness) return ofHarness(`The ${crash.kind} is in the harness's own code.`);
  if (evidence.origin.some((frame) => frame.function === "faultline_scratch")) {
    return ofHarness(`${target} overran a buffer whose size it is not told, and which the harness had to guess.`);
  }
  if (evidence.isOnHarnessStack && harness.origin === "rule")
    return ofHarness(`${target} takes an array where the harness passed one value.`);
  const freeing = evidence.freedBy.map((frame) => frame.function);
  const wasFreedByHarness = freeing.includes("faultline_harness") && !freeing.includes(target);
  if (
    OWNERSHIP_KINDS.includes(crash.kind) &&
    (evidence.isHarnessMemory || wasFreedByHarness || !evidence.passesThrough(target))
  ) {
    return ofHarness(`The harness and ${target} disagree about who owns a block of memory.`);
  }
  const memory = evidence.isHarnessMemory ? ", on memory that the harness passed in" : "";
  return { fault: "code", reason: `The ${crash.kind} is in ${crash.site?.function ?? target}${memory}.` };
}

/** Why this kind of crash is not plainly a bug, whatever the harness. */
function doubtOfKind({ fn }: Facts, crash: Crash, evidence: Evidence): string | undefined {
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
  // The report of endless recursion is cut off before it gets back to the target.
  if (!evidence.passesThrough(fn.name) && crash.kind !== "stack-overflow") {
    return `The crash is in a call that the harness makes before or after ${fn.name}. Fuzz that function to confirm it.`;
  }
  return undefined;
}

/** Firmware reads registers at fixed addresses, where this machine has nothing. */
function doubtOfHardware({ project, executable }: Fuzzer, { fn }: Facts, crash: Crash): string | undefined {
  if (!["SEGV", "BUS", "null-dereference", "unknown-crash"].includes(crash.kind)) return undefined;
  const user = reachableCode(project, executable, fn.name).find(({ body }) => FIXED_ADDRESS.test(body));
  return user && `${user.name} uses a fixed address, which may be a hardware register that this machine does not have.`;
}

function couldExplain({ explains }: Guess, evidence: Evidence): boolean {
  switch (explains) {
    case "all":
      return true;
    case "null":
      return evidence.kind === "null-dereference";
    case "setup":
      return SETUP_KINDS.includes(evidence.kind);
    case "state":
      return !(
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

function isInputOverread({ origin, detail }: Evidence): boolean {
  return detail.startsWith("read") && origin.some((frame) => /^faultline_(?:bytes|terminated)$/.test(frame.function));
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
  crash: Crash,
): Promise<string | undefined> {
  const evidence = examine(fuzzer.project, crash);
  const doubt =
    doubtOfKind(facts, crash, evidence) ??
    doubtOfHardware(fuzzer, facts, crash) ??
    draft?.guesses.find((guess) => couldExplain(guess, evidence))?.text;
  if (doubt) return doubt;

  const crashesOn = async (inputs: readonly Buffer[]) => {
    for (const input of inputs) if ((await replay(fuzzer, input))?.signature !== crash.signature) return false;
    return true;
  };
  const numbers = draft?.guesses.filter(({ explains }) => explains === "number" || explains === "position") ?? [];
  if (draft && numbers.length > 0) {
    const input = Buffer.from(crash.input, "base64");
    const isIndependent = await crashesOn([0, 1].map((value) => withNumbers(input, draft, value)));
    if (!isIndependent)
      return `The crash depends on a number that the fuzzer chose. ${numbers.map(({ text }) => text).join(" ")}`;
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
    : "It crashes on ordinary inputs too, so the function may need set-up that the harness lacks.";
}

/** True if the harness passes nothing but bytes and numbers that are known to be legal. */
function takesOnlyInput({ fn }: Facts, draft: Draft | undefined): boolean {
  const isPlain = fn.parameters.every(({ type }) => {
    const target = pointee(type);
    return target ? isByte(target) && (target.isConst || target.kind !== "void") : type.kind !== "record";
  });
  if (!isPlain || !draft) return false;
  return draft.guesses.every(({ explains }) => explains === "output");
}
