import type { Design } from "../design/design";
import type { TestResult } from "../simulators/results";

type Judged = Pick<TestResult, "simulated" | "failure">;

/** These files describe the design. An assert that fails in one is about the description or the stimulus. */
const MODEL_FILES = ["reference_model.py", "coverage_model.py"];
/** Words with which a specification says when a reset acts. */
const RESET_TIMING = /synchronous|immediate|at once|during|while|edge/i;

/** Why a test's failure is no evidence against the design, as the end of a sentence about the test. */
export function objectionTo(
  { simulated, failure }: Judged,
  { outDir, assumptions }: Pick<Design, "outDir" | "assumptions">,
): string | undefined {
  if (!simulated) return "does not simulate the design, so it cannot show a bug in it.";
  if (failure?.kind === "timeout") return "hangs. Bound its wait, and check with tb.expect that the design answered.";
  if (failure?.kind === "crash") {
    return `fails on an error of its own, not on a check. Fix it: ${failure.message.split("\n", 1)[0]}`;
  }
  const at = failure?.at;
  if (at && assumptions.some(({ file, line }) => file === at.file && line === at.line)) {
    return `breaks the design's assumption about its inputs at ${at.file}:${at.line}. Drive only legal inputs.`;
  }
  if (at && MODEL_FILES.some((name) => at.file === `${outDir}/${name}`)) {
    return `stops at an assert in ${at.file}. Drive only legal inputs, and let step() return what an output must be.`;
  }
  if (failure?.evidence?.model_agrees === true) {
    return `contradicts the reference model, which gives ${failure.signal} the design's value. Mend whichever departs from the specification.`;
  }
  return undefined;
}

/**
 * Why a failure is as likely to be the test's fault as the design's, as a clause. Only a person can tell, so a finding
 * that rests on it stays unconfirmed. `quote` is the statement that it is said to break.
 */
export function doubtAbout({ failure }: Judged, quote = ""): string | undefined {
  const { signal, expected, evidence = {} } = failure ?? {};
  if (evidence.too_wide === true) {
    return `${signal} cannot hold the ${expected} that the test expects: the port is too narrow, or the value should wrap`;
  }
  if (typeof evidence.not_valid === "string") {
    return `the test judges ${signal} while ${evidence.not_valid} is low, when most designs leave it undefined`;
  }
  if (evidence.reset_begins === true && !RESET_TIMING.test(quote)) {
    return "the test fails in the cycle in which a reset begins, and so assumes whether it acts before the clock edge";
  }
  return undefined;
}
