import { expect, test } from "vitest";
import type { Thrown } from "../../../../src/fuzz/languages/interpreted/protocol";
import { judge } from "../../../../src/fuzz/languages/interpreted/verdict";
import { doubtOfArguments } from "../../../../src/fuzz/languages/python/doubts";
import { exceptionRules } from "../../../../src/fuzz/languages/python/exceptions";

/** `stack` has a letter for each frame, innermost first: the user's, a library's or the harness's. */
function thrown(classes: string, stack: string, origin: Thrown["origin"] = "operation", message = ""): Thrown {
  const [kind = "", ...bases] = classes.split(" ");
  const frames = [...stack].map((file) => ({ file, line: 1, function: file }));
  return { kind, classes: [kind, ...bases], message, stack: frames, origin, report: "" };
}

const script = {
  isUserCode: (file: string) => file === "u" || file === "d",
  exceptions: exceptionRules({
    promises: [
      { classes: ["ArithmeticError"], reason: "Documented." },
      { classes: ["KeyError"], reason: "Documented there.", within: "d" },
    ],
  }),
};
const DEEP = 20;

test.each([
  ["a slip", thrown("IndexError", "uuh"), "bug"],
  ["a wrong argument to a library", thrown("TypeError", "luh", "throw"), "bug"],
  ["a hang", thrown("timeout", "luh"), "bug"],
  ["the code's own recursion", thrown("stack-overflow", `${"u".repeat(DEEP)}h`), "bug"],
  ["what only another function documents", thrown("KeyError", "uh"), "bug"],
  ["what a function on the way documents", thrown("KeyError", "duh"), "intended"],
  ["a subclass of what is documented", thrown("ZeroDivisionError ArithmeticError", "uh"), "intended"],
  ["what is raised on purpose", thrown("IndexError", "uuh", "throw"), "intended"],
  ["a refusal", thrown("UnicodeDecodeError ValueError", "uh"), "intended"],
  ["a library's own kind of KeyError", thrown("ZoneInfoNotFoundError KeyError", "luh", "throw"), "intended"],
  ["a library's recursion", thrown("stack-overflow", `${"l".repeat(DEEP)}uh`), "intended"],
  ["the target's assertion", thrown("AssertionError", "uh", "assert"), "intended"],
  ["an exit", thrown("exit", "uh"), "intended"],
  ["a deeper assertion", thrown("AssertionError", "uuh", "assert"), "doubtful"],
  ["a slip deep in a library", thrown("IndexError", "llluh"), "doubtful"],
  ["a call that only waits", { ...thrown("timeout", "luh"), isWaiting: true }, "doubtful"],
  ["a huge allocation", thrown("out-of-memory", "uh"), "doubtful"],
  ["the harness's own check", thrown("AssertionError", "h", "assert"), "doubtful"],
  ["a wrong call", thrown("TypeError", "h"), "harness"],
])("%s", (_name, exception, verdict) => {
  expect(judge(script, exception).is).toBe(verdict);
});

test.each([
  ["guessed", "AttributeError", "'str' object has no attribute 'tag'", true],
  ["guessed", "IndexError", "string index out of range", false],
  ["guessed", "AttributeError", "'NoneType' object has no attribute 'group'", false],
  ["inferred", "TypeError", "a bytes-like object is required, not 'str'", true],
  ["inferred", "AttributeError", "'NoneType' object has no attribute 'group'", undefined],
  ["inferred", "IndexError", "string index out of range", undefined],
] as const)("with a type that is %s, that the harness caused %s (%s) is %s", (basis, kind, message, isHarness) => {
  const variant = { guesses: [{ name: "x", kind: "text", basis }], invented: [] };
  expect(doubtOfArguments(variant, thrown(kind, "uh", "operation", message))?.isHarness).toBe(isHarness);
});
