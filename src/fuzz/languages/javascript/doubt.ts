/** Tries whether a crash belongs to the input, or to what else the harness chose. */
import { runInputs } from "../interpreted/driver";
import { placeHarness } from "../interpreted/fuzzer";
import type { Thrown } from "../interpreted/protocol";
import type { Doubt, Script } from "../interpreted/script";
import { toCrash } from "../interpreted/verdict";
import type { Harness, Reproduction } from "../language";
import { doubtByTypes, WRONG_KIND } from "./exceptions";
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

/** A TypeError that no input avoids may be the answer to a wrong call. With declared types, it is the function's own. */
async function doubtByFailingAlways(
  script: Script,
  definition: Definition,
  { harness, crash }: Reproduction,
  thrown: Thrown,
) {
  const isInferred = dataParameter(definition)?.evidence === "shown" && WRONG_KIND.test(thrown.message);
  const isHarness = isInferred || guessedParameters(definition).length > 0;
  if (!isHarness && !(await needsSetUp(script, definition, thrown))) return undefined;
  const samples = [...PLAIN_INPUTS, ...(await script.samples()).slice(0, MOST_SAMPLES)];
  const inputs = samples.map((input) => Buffer.concat([input, Buffer.alloc(script.tail(harness))]));
  if (!(await crashesOnAll(script, harness, inputs, crash.signature))) return undefined;
  const what = isHarness ? "arguments of another type" : "more set-up than the harness does";
  return { reason: `Every input fails there, so ${definition.function} needs ${what}.`, isHarness };
}

async function doubtByNumbers(script: Script, { harness, crash }: Reproduction): Promise<Doubt | undefined> {
  for (const number of harness.source.includes(FREE_NUMBER) ? ORDINARY_NUMBERS : []) {
    const source = harness.source.replaceAll(FREE_NUMBER, `input.number(${number}, ${number})`);
    if (await crashesOnAll(script, { ...harness, source }, [Buffer.from(crash.input, "base64")], crash.signature))
      continue;
    return { reason: "It depends on a number that the harness chose, which callers may never pass.", isHarness: false };
  }
  return undefined;
}

export async function doubtOf(
  script: Script,
  definition: Definition,
  found: Reproduction,
  thrown: Thrown,
): Promise<Doubt | undefined> {
  const { origin } = found.harness;
  if (origin === "user" && thrown.kind !== "ReferenceError") return undefined;
  const byTypes = doubtByTypes(definition, thrown, origin === "rule");
  if (byTypes?.isHarness || origin !== "rule" || thrown.kind === "ReferenceError") return byTypes;
  const isTypeError = thrown.kind === "TypeError";
  const doubt = (isTypeError ? await doubtByFailingAlways(script, definition, found, thrown) : undefined) ?? byTypes;
  const isNumberTheInput = isTypeError && !dataParameter(definition);
  return doubt ?? (isNumberTheInput ? undefined : doubtByNumbers(script, found));
}

/** Whether the failing line uses the object's own state, or an argument that the harness left out. */
async function needsSetUp(
  { run, isUserCode }: Script,
  { parameters, access }: Definition,
  { stack }: Thrown,
): Promise<boolean> {
  const frame = stack.find(({ file }) => isUserCode(file));
  const line = frame ? ((await run.workspace.readText(frame.file)).split("\n")[frame.line - 1] ?? "") : "";
  const words = line.split(/[^\w$]+/);
  const leftOut = parameters.filter(({ isOptional, evidence }) => isOptional && evidence !== "declared");
  return (access.method !== undefined && words.includes("this")) || leftOut.some(({ name }) => words.includes(name));
}
