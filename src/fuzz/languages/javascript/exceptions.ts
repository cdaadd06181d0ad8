/** Which exceptions JavaScript's callers expect, and which may be of the harness's making. */
import type { Thrown } from "../interpreted/protocol";
import type { Doubt, ExceptionRules } from "../interpreted/script";
import type { Definition, Facts } from "./facts";
import { guessedParameters } from "./harness";

/** Node's codes for a wrong use of it. Its other errors, such as for an invalid URL, refuse an input. */
const MISUSE = /^ERR_(?:OUT_OF_RANGE|BUFFER_\w+|INVALID_ARG_\w+|INVALID_BUFFER_SIZE)$/;
const REFUSED_BY_INTL = /^(?:Incorrect locale|Invalid (?:language tag|time zone|currency code))/;
export const WRONG_KIND =
  /is not (?:a function|iterable|a constructor)|Cannot (?:create|assign to read only) property|Cannot use 'in'|Cannot destructure|must be (?:of type|an instance|an ArrayBuffer)|incompatible receiver|cannot be invoked without 'new'/;
/** What a browser or a bundler would have defined. */
const SURROUNDINGS =
  /^(?:window|document|navigator|self|location|\w+Storage|require|module|exports|__\w+|[A-Z]\w*|\$) is not defined/;

export function exceptionRules(documented: Facts["documented"], isUserCode: (file: string) => boolean): ExceptionRules {
  return {
    slips: ["TypeError", "RangeError", "ReferenceError"],
    setUpErrors: ["ReferenceError"],
    promised({ kind, classes, message, stack, origin, facts }) {
      if (origin === "throw" && !isUserCode(stack[0]?.file ?? "")) return "A library refuses the input on purpose.";
      const isRefused = facts?.isFromNode ? !MISUSE.test(String(facts.code)) : REFUSED_BY_INTL.test(message);
      if (isRefused && kind !== "stack-overflow") return "Node refuses the input on purpose.";
      const promiser = documented.find(
        (each) =>
          each.classes.some((name) => classes.includes(name)) &&
          stack.some((frame) => frame.function === each.function),
      );
      return promiser && `${promiser.function} documents it.`;
    },
  };
}

/** Why an exception may come of where the code runs, or of an argument that the rules had to guess. */
export function doubtByTypes(definition: Definition, { kind, message }: Thrown, isByRule: boolean): Doubt | undefined {
  if (kind === "ReferenceError") {
    const reason = `${message} in Node. If a browser or a bundler defines it, set it on globalThis in the harness.`;
    return SURROUNDINGS.test(message) ? { reason, isHarness: false } : undefined;
  }
  if (!isByRule) return { reason: "The model chose the arguments, and may have broken their types.", isHarness: false };
  const { parameters, constructorParameters } = definition;
  const names = guessedParameters(definition).map(({ name }) => name);
  const undeclared = [...parameters, ...constructorParameters].filter(({ evidence }) => evidence !== "declared");
  const lacking = undeclared.find(({ name }) =>
    new RegExp(`^${name.replaceAll("$", "\\$")}(?:\\.[\\w$]+)? is not `).test(message),
  );
  if (lacking || (names.length > 0 && kind === "TypeError" && WRONG_KIND.test(message))) {
    return {
      reason: `The harness guessed wrongly what ${lacking?.name ?? names.join(", ")} must be: ${message}.`,
      isHarness: true,
    };
  }
  const reason = `The harness had to guess what ${names.join(", ")} must be. Give the type in JSDoc, as in @param {string} ${names[0]}.`;
  return names.length > 0 ? { reason, isHarness: false } : undefined;
}
