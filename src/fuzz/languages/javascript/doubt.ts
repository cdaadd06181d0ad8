/** Tries whether a crash belongs to the input, or to what else the harness chose. */
import { runInputs } from "../interpreted/driver";
import { placeHarness } from "../interpreted/fuzzer";
import type { Thrown } from "../interpreted/protocol";
import type { Doubt, Script } from "../interpreted/script";
import { toCrash } from "../interpreted/verdict";
import type { Harness, Reproduction } from "../language";
import { doubtByTypes } from "./exceptions";
import type { Definition } from "./facts";
import { dataParameter, FREE_NUMBER, guessedParameters } from "./harness";

/** A crash that happens with each of these does not hang on the number. */
const ORDINARY_NUMBERS = [1, 2, 16];
const PLAIN_INPUTS = ["", "a", "1", "a=1, b=2\n", "{}", "\0".repeat(64)].map((text) => Buffer.from(text));
const MOST_SAMPLES = 20;
const SECONDS = 2;

async function crashesOnAll(script: Script, harness: Harness, inputs: Buffer[], signature: string): Promise<boolean> {
  const { thrown } = await runInputs(await placeHarness(script, harness), inputs, {
    seconds: SECONDS,
    milliseconds: 3000 * SECONDS,
  });
  return (
    thrown.length > 0 && thrown.every((each) => each && toCrash(script, each, Buffer.alloc(0)).signature === signature)
  );
}

export async function doubtOf(
  script: Script,
  definition: Definition,
  { harness, crash }: Reproduction,
  thrown: Thrown,
): Promise<Doubt | undefined> {
  if (harness.origin === "user" && thrown.kind !== "ReferenceError") return undefined;
  const byTypes = doubtByTypes(definition, thrown, harness.origin === "rule");
  if (byTypes?.isHarness || harness.origin !== "rule" || thrown.kind === "ReferenceError") return byTypes;

  const { parameters, access } = definition;
  const leftOut = parameters.some(({ isOptional, evidence }) => isOptional && evidence !== "declared");
  if (thrown.kind === "TypeError" && (byTypes || access.method || leftOut)) {
    const tail = Buffer.alloc(script.tail(harness));
    const inputs = [...PLAIN_INPUTS, ...(await script.samples()).slice(0, MOST_SAMPLES)].map((input) =>
      Buffer.concat([input, tail]),
    );
    // With a declared or shown input and nothing left out, failing on all of these would be the function's own doing.
    const isAboutSetUp = byTypes !== undefined || (await needsSetUp(script, definition, thrown));
    if (isAboutSetUp && (await crashesOnAll(script, harness, inputs, crash.signature))) {
      const what = byTypes
        ? `other values for ${guessedParameters(definition)
            .map(({ name }) => name)
            .join(", ")}`
        : "more set-up than the harness does";
      return {
        reason: `Every input fails there, so ${definition.function} needs ${what}.`,
        isHarness: byTypes !== undefined,
      };
    }
  }
  if (byTypes) return byTypes;

  const isNumberTheInput = !dataParameter(definition) && thrown.kind === "TypeError";
  if (!harness.source.includes(FREE_NUMBER) || isNumberTheInput) return undefined;
  for (const number of ORDINARY_NUMBERS) {
    const variant = {
      ...harness,
      source: harness.source.replaceAll(FREE_NUMBER, `input.number(${number}, ${number})`),
    };
    if (await crashesOnAll(script, variant, [Buffer.from(crash.input, "base64")], crash.signature)) continue;
    return { reason: "It depends on a number that the harness chose, which callers may never pass.", isHarness: false };
  }
  return undefined;
}

/** Whether the failing line uses the object's own state, or an argument that the harness left out. */
async function needsSetUp(
  { run, isUserCode }: Script,
  { parameters }: Definition,
  { stack }: Thrown,
): Promise<boolean> {
  const frame = stack.find(({ file }) => isUserCode(file));
  const line = frame ? ((await run.workspace.readText(frame.file)).split("\n")[frame.line - 1] ?? "") : "";
  const words = line.split(/[^\w$]+/);
  return words.includes("this") || parameters.some(({ name, isOptional }) => isOptional && words.includes(name));
}
