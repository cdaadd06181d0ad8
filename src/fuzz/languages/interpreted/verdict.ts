import { keyFrame } from "../common/key-frame";
import type { Crash, Site } from "../language";
import type { Thrown } from "./protocol";
import type { Script } from "./script";

/** A slip this near to the user's call is the library's answer to a wrong argument. */
const MOST_LIBRARY_FRAMES = 2;
const LEAST_RECURSION = 10;
const LONGEST_MESSAGE = 200;
const PLAIN_WORDS: Record<string, string> = {
  timeout: "the call did not return",
  "stack-overflow": "the recursion has no limit",
  "out-of-memory": "too much memory was asked for",
  crash: "the interpreter crashed",
};

/** `intended` is no fault at all. `doubtful` is one that cannot be confirmed, and `harness` one of the harness's making. */
export interface Verdict {
  is: "intended" | "bug" | "doubtful" | "harness";
  reason: string;
}

type Judge = Pick<Script, "exceptions" | "isUserCode">;

function recurses(own: readonly Site[]): boolean {
  return own.length - new Set(own.map((frame) => `${frame.file}:${frame.line}`)).size >= LEAST_RECURSION;
}

function judgeInHarness({ kind, message, origin, stack }: Thrown, isSlip: boolean): Verdict {
  if (origin !== "operation" && stack.length <= 1)
    return {
      is: "doubtful",
      reason: "A check that the harness makes has failed. Make sure that the code promises it.",
    };
  if (isSlip || kind in PLAIN_WORDS)
    return { is: "harness", reason: `The harness itself fails, outside your code: ${kind}, ${message}.` };
  return { is: "intended", reason: "The input was refused before it reached your code." };
}

function judgeHang({ isWaiting }: Thrown): Verdict {
  if (!isWaiting) return { is: "bug", reason: "A short input keeps the function from returning." };
  const causes = "for a timer, for a network, which the sandbox lacks, or for its turn on a busy machine";
  return { is: "doubtful", reason: `The call spent most of its time waiting: ${causes}.` };
}

/** Whether an exception is a bug: one that the code does not document, does not throw on purpose, and owes to a slip. */
export function judge(script: Judge, thrown: Thrown): Verdict {
  const { kind, classes, stack, origin } = thrown;
  if (kind === "exit") return { is: "intended", reason: "The code ends the program on purpose." };
  if (kind === "crash") return { is: "doubtful", reason: "The interpreter crashed, so the fault is in native code." };
  const own = stack.filter(({ file }) => script.isUserCode(file));
  const isSlip = classes.some((name) => script.exceptions.slips.includes(name));
  if (own.length === 0) return judgeInHarness(thrown, isSlip);
  if (kind === "timeout") return judgeHang(thrown);

  const promise = script.exceptions.promised(thrown);
  if (promise) return { is: "intended", reason: promise };
  const libraryFrames = stack.findIndex(({ file }) => script.isUserCode(file));
  if (libraryFrames === 0 && origin === "throw") return { is: "intended", reason: "The code throws it on purpose." };
  if (kind === "out-of-memory")
    return { is: "doubtful", reason: "Nothing says whether the code should refuse to take so much memory." };
  if (kind === "stack-overflow") {
    return recurses(own)
      ? { is: "bug", reason: "The input decides how deep your code recurses, and nothing documents the overflow." }
      : { is: "intended", reason: "The recursion is a library's, not your code's." };
  }
  if (origin === "assert" && libraryFrames === 0) {
    return own.length === 1
      ? { is: "intended", reason: "The function asserts what it asks of its arguments." }
      : {
          is: "doubtful",
          reason: "An assertion fails. That may be how the code refuses an input, or a broken invariant.",
        };
  }
  if (!isSlip) return { is: "intended", reason: `${kind} is a way of refusing an input.` };
  return libraryFrames > MOST_LIBRARY_FRAMES
    ? { is: "doubtful", reason: "It is thrown deep inside a library, so the fault may be the library's." }
    : { is: "bug", reason: `Your code neither throws this ${kind} on purpose nor documents it.` };
}

export function toCrash(script: Pick<Script, "run" | "isUserCode">, thrown: Thrown, input: Uint8Array): Crash {
  const { kind } = thrown;
  const frames = thrown.stack
    .filter(({ file }) => script.isUserCode(file))
    .map((frame) => ({ ...frame, file: script.run.workspace.relative(frame.file) }));
  const site = keyFrame(frames, kind);
  // A hang is stopped wherever it happens to be, so only the way in tells two apart.
  const place = kind === "timeout" ? frames.at(-1)?.function : site && `${site.file}:${site.function}:${site.line}`;
  const words = PLAIN_WORDS[kind] ?? (thrown.message.split("\n")[0]?.slice(0, LONGEST_MESSAGE) || "it has no message");
  return {
    kind,
    message: `${words}${site ? `, in ${site.function}` : ""}`,
    site,
    callers: frames.slice(1, 4),
    signature: `${kind}@${place ?? "harness"}`,
    report: thrown.report,
    input: Buffer.from(input).toString("base64"),
  };
}
