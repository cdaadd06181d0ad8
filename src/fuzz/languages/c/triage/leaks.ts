import type { Reachability, Reproduction } from "../../language";
import type { Facts } from "../facts";
import { replay } from "../libfuzzer";
import { words } from "../roles";
import type { TargetFunction } from "../target-function";
import { pointee } from "../types";
import { examine } from "./evidence";
import { leakProbe, type Moment } from "./leak-probe";
import { builtOrNot } from "./trial-build";

const RELEASES = /\b(?:free|destroy|delete|release|close|cleanup|dispose|deinit|fini|unref|decref)\b/;
/** A parameter that points to something which the callback could own. User data and constants are only lent. */
const OWNABLE_PARAMETER = /[(,]\s*(?!const\b|void\b)\w[\w\s]*\*(?![^{]*faultline_read)/;

const OF_HARNESS: Reachability = { feasible: false, excuse: "harness", reason: "The harness could have freed it." };

function releasers({ declarations }: Facts): { shallow: string[]; deep: string[] } {
  const all = [...declarations.functions.values()].filter((fn) => !fn.isStatic && RELEASES.test(words(fn.name)));
  const takesAnyBlock = all.filter(
    ({ parameters: [only, other] }) => only && !other && pointee(only.type)?.kind === "void",
  );
  return {
    shallow: ["free", "faultline_free_list", ...takesAnyBlock.map(({ name }) => name)],
    deep: all.filter((fn) => !takesAnyBlock.includes(fn)).map(({ name }) => name),
  };
}

/** True if the function may give a block away to a callback, where the harness's own does nothing with it. */
function mayHandOver({ fn, comments }: Facts): boolean {
  return fn.parameters.some(({ type }) => {
    const callback = type.kind === "standard" && type.name === "function" ? type.of[0] : pointee(type);
    if (callback?.kind !== "function") return false;
    const takesObject = callback.parameters.map(pointee).some((to) => to?.kind === "record" && !to.isConst);
    return (type.kind === "standard" && takesObject) || /\bown(?:s|ership)\b|\bmust (?:free|delete)\b/i.test(comments);
  });
}

/** A leak is the code's own only if it shows while the harness still holds everything that it was handed. */
export async function judgeLeak(
  subject: TargetFunction,
  facts: Facts,
  { harness, crash }: Reproduction,
): Promise<Reachability> {
  const { fn } = facts;
  const draft = subject.draftOf(harness);
  if (!examine(subject.project, crash).isUnder(fn.name) || mayHandOver(facts)) return OF_HARNESS;
  if (draft?.callbacks.some((callback) => OWNABLE_PARAMETER.test(callback.split("{")[0] ?? ""))) return OF_HARNESS;

  const { shallow, deep } = releasers(facts);
  const probe = async (moment: Moment): Promise<Reproduction | undefined> => {
    const source = leakProbe(harness.source, fn, moment, shallow);
    const probing = source === undefined ? undefined : { ...harness, source };
    const fuzzer = probing && (await builtOrNot(subject, probing));
    const again = fuzzer && (await replay(fuzzer, Buffer.from(crash.input, "base64"), crash));
    return probing && again && { harness: probing, crash: again };
  };

  const lostInside = await probe("returned");
  if (lostInside) {
    const reason = `It replays in a fresh process: when ${fn.name} returns, nothing points to the block any more.`;
    return { feasible: true, reason, reproduction: lostInside };
  }
  const lostLater = await probe("cleaned up");
  if (!lostLater) return OF_HARNESS;
  return deep.length <= 1 && harness.origin !== "model"
    ? {
        feasible: true,
        reason: "It replays in a fresh process: the library's own clean-up loses the last pointer to the block.",
        reproduction: lostLater,
      }
    : {
        feasible: false,
        reason: `The clean-up after ${fn.name} loses the block, but another of the library's functions may be meant to free it first.`,
        reproduction: lostLater,
      };
}
