import { runInputs } from "../interpreted/driver";
import { placeHarness } from "../interpreted/fuzzer";
import type { Thrown } from "../interpreted/protocol";
import type { Doubt, Script } from "../interpreted/script";
import { toCrash } from "../interpreted/verdict";
import type { Reproduction } from "../language";
import { variantOf } from "./harnesses";
import type { Facts, Variant } from "./reading";

/** How Python words a complaint about the types that a harness passes. */
const OF_ARGUMENT =
  /\bbytes\b|bytes-like|'str' object|string (?:argument|indices)|'(?:_io\.)?(?:StringIO|BufferedReader)'|'(?:dict|list)' object has no/;
/** Numbers with which a fault that is not of the number's making happens too. */
const OTHER_NUMBERS = [0, 1, 7, 255];

const unconfirmed = (reason: string): Doubt => ({ reason, isHarness: false });

function isOfType({ kind }: Thrown): boolean {
  return kind === "TypeError" || kind === "AttributeError";
}

/** What the function's own text says against the fault, whoever wrote the harness. */
function doubtOfContract(facts: Facts, thrown: Thrown): Doubt | undefined {
  const { kind, classes, message, stack } = thrown;
  const name = facts.function;
  const [demand] = facts.demands;
  if (demand) return unconfirmed(`The input may break what the docstring of ${name} asks: "${demand}"`);
  if (facts.caught.some((each) => classes.includes(each)))
    return unconfirmed(`Every caller of ${name} catches ${kind}, so it may be part of its contract.`);
  if (facts.isLookup && kind === "KeyError" && stack[0]?.function === name)
    return unconfirmed(`${name} only looks its argument up, and KeyError is the custom for that. Document it.`);
  const isOfField = facts.unprepared.some((field) => message.includes(`'${field}'`));
  if (facts.unprepared.length > 0 && (isOfField || message.includes("NoneType") || classes.includes("LookupError")))
    return unconfirmed(`Another method may have to be called first, to fill ${facts.unprepared.join(", ")}.`);
  return undefined;
}

/** What the types and values that the rules chose say against the fault. */
export function doubtOfArguments(
  { guesses, invented }: Pick<Variant, "guesses" | "invented">,
  thrown: Thrown,
): Doubt | undefined {
  // Code that is given a file by mistake fails on its type, before it has read anything.
  const guessed = guesses.find(({ basis, kind }) => basis === "guessed" && !kind.endsWith("file"));
  const blamed = isOfType(thrown) && (OF_ARGUMENT.test(thrown.message) ? (guessed ?? guesses[0]) : undefined);
  const suspect = blamed || guessed;
  if (suspect) {
    const reason = `Nothing declares the type of ${suspect.name}, which was taken for ${suspect.kind}. Annotate it, or edit the harness.`;
    // No wrong type makes a `None` of what the code itself has computed.
    const isOfNone = thrown.message.includes("NoneType") && suspect.kind !== "none";
    return { reason, isHarness: isOfType(thrown) && !isOfNone };
  }
  if (invented.length > 0)
    return unconfirmed(`The rules made up the contents of ${invented.join(", ")}, which callers may never pass.`);
  return undefined;
}

/** A model's harness is believed where the function takes any text or bytes, and the fault is not of a wrong type. */
function doubtOfModel(facts: Facts, thrown: Thrown): Doubt | undefined {
  const [own] = facts.variants;
  const takesAnything =
    own && !facts.function.includes(".") && own.numbers.length === 0 && !doubtOfArguments(own, thrown);
  if (takesAnything && !isOfType(thrown)) return undefined;
  return unconfirmed("Only the model's harness shows it, with arguments of its own making that may be wrong.");
}

/** Whether the same fault comes with other bytes at the end of the input. */
async function survives(
  script: Script,
  { harness, crash }: Reproduction,
  tail: number,
  changes: ((tail: Buffer) => void)[],
) {
  const input = Buffer.from(crash.input, "base64");
  const inputs = changes.map((change) => {
    const padded = Buffer.concat([Buffer.alloc(Math.max(0, tail - input.length)), input]);
    change(padded.subarray(padded.length - tail));
    return padded;
  });
  const { thrown } = await runInputs(await placeHarness(script, harness), inputs, { seconds: 1 });
  return thrown.every((each) => each && toCrash(script, each, input).signature === crash.signature);
}

/** Whether a fault may come of how the harness calls. */
export async function findDoubt(
  script: Script,
  facts: Facts,
  found: Reproduction,
  thrown: Thrown,
): Promise<Doubt | undefined> {
  // The user's own harness says how the function is meant to be called.
  if (found.harness.origin === "user") return undefined;
  const variant = variantOf(facts, found.harness);
  if (!variant) return doubtOfModel(facts, thrown) ?? doubtOfContract(facts, thrown);
  const doubt = doubtOfArguments(variant, thrown) ?? doubtOfContract(facts, thrown);
  const { tail, numbers, hasOptions } = variant;

  // A flag may say that the input is bytes and not text.
  const mayBeOfOption = !doubt && hasOptions && tail > 0 && isOfType(thrown) && OF_ARGUMENT.test(thrown.message);
  if (mayBeOfOption && !(await survives(script, found, tail, [(bytes) => bytes.fill(0)])))
    return { reason: "An option that the harness varies asks for an argument of another type.", isHarness: true };
  if (doubt || numbers.length === 0) return doubt;
  const changes = OTHER_NUMBERS.map((value) => (bytes: Buffer) => {
    for (const at of numbers) bytes[tail - 1 - at] = numbers.includes(at - 1) ? 0 : value;
  });
  if (await survives(script, found, tail, changes)) return undefined;
  return unconfirmed("It takes a certain value of a numeric argument, which callers may never pass.");
}
