import type { Thrown } from "../interpreted/protocol";
import type { ExceptionRules } from "../interpreted/script";
import type { Facts } from "./reading";

export const SLIPS = [
  ...["IndexError", "KeyError", "TypeError", "AttributeError", "NameError", "UnboundLocalError"],
  ...["ZeroDivisionError", "OverflowError", "StopIteration", "struct.error"],
];

function promised({ promises }: Pick<Facts, "promises">, { kind, classes, stack }: Thrown): string | undefined {
  if (!SLIPS.includes(kind) && classes.some((name) => SLIPS.includes(name)))
    return `${kind} is a class of its own, made to be caught.`;
  return promises.find(
    (promise) =>
      promise.classes.some((name) => classes.includes(name)) &&
      (!promise.within || stack.some((frame) => frame.function === promise.within)),
  )?.reason;
}

export function exceptionRules(facts: Pick<Facts, "promises">): ExceptionRules {
  return {
    slips: SLIPS,
    setUpErrors: ["ImportError", "NotImplementedError", "FileNotFoundError"],
    promised: (thrown) => promised(facts, thrown),
  };
}

/** Why a harness did not load, with the fix. */
export function loadFailure(thrown: Thrown, interpreter: string, place: string | undefined): string {
  const { kind, classes, message } = thrown;
  const at = place ? ` at ${place}` : "";
  if (classes.includes("ImportError")) {
    const fix = `Install the project and what it needs for ${interpreter}, or name another interpreter in the setting faultline.fuzz.python.`;
    return `An import failed${at}: ${message}. ${place || classes.includes("ModuleNotFoundError") ? fix : "Correct the harness."}`;
  }
  if (!place) return `The harness does not load: ${kind}, ${message}`;
  const fix = 'Put what is not meant to run on import under `if __name__ == "__main__":`.';
  return `Importing the code ${kind === "exit" ? "ends the program" : `fails with ${kind} (${message})`}${at}. ${fix}`;
}
