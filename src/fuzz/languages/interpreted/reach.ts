import { randomUUID } from "node:crypto";
import path from "node:path";
import { writeSeeds } from "../common/seeds";
import type { Crash, Reachability, Reproduction, Site } from "../language";
import { search } from "./attempts";
import { prepareFuzzer } from "./fuzzer";
import { minimise } from "./minimise";
import type { Thrown } from "./protocol";
import type { Script } from "./script";
import { judge } from "./verdict";

const SECONDS_PER_CALLER = 3;
const MOST_CALLERS = 3;

/** A hang is known by the way in, which through a caller is another. */
function isSameBug(crash: Crash, other: Crash): boolean {
  if (crash.kind !== "timeout" || other.kind !== "timeout") return other.signature === crash.signature;
  return [other.site, ...other.callers].some((site) => `timeout@${site?.function}` === crash.signature);
}

/** Fuzzes a function briefly under its harness by rule, starting from the crashing input, for the same crash. */
async function reproduceThrough(entry: Script, crash: Crash, payload: Buffer): Promise<Reachability | undefined> {
  const harness = await entry.prototype();
  if (harness.obstacle) return undefined;
  const fuzzer = { ...(await prepareFuzzer(entry, harness)), isImpatient: true };
  const corpus = path.join(entry.run.dir, `corpus-${randomUUID()}`);
  await writeSeeds(corpus, [payload], entry.tail(harness));
  const isWanted = (other: Crash) => isSameBug(crash, other);
  // The engine would cut a deeply nested input short.
  const whole = Buffer.concat([payload, Buffer.alloc(entry.tail(harness))]).toString("base64");
  const direct = crash.kind === "stack-overflow" ? await minimise(fuzzer, { ...crash, input: whole }) : undefined;
  const options = { corpus, seconds: SECONDS_PER_CALLER, jobs: 1, seed: 0, isWanted };
  const found = direct && isWanted(direct.crash) ? undefined : (await search(fuzzer, options)).crash;
  const again = found ? await minimise(fuzzer, found) : direct;
  if (!again || !isWanted(again.crash) || judge(entry, again.thrown).is !== "bug") return undefined;
  const reproduction = { harness, crash: again.crash };
  if (await entry.doubt(reproduction, again.thrown)) return undefined;
  const reason = `It replays in a fresh process through the public function ${entry.target.function}. ${judge(entry, again.thrown).reason}`;
  return { feasible: true, reason, reproduction: { ...reproduction, entry: entry.target } };
}

/** Looks for evidence that a caller who keeps the contract can cause the crash. */
export async function reach(
  script: Script,
  found: Reproduction,
  thrown: Thrown,
  through: readonly Omit<Site, "line">[],
): Promise<Reachability> {
  const { harness, crash } = found;
  const verdict = judge(script, thrown);
  if (verdict.is !== "bug") return { feasible: false, reason: verdict.reason };
  const doubt = await script.doubt(found, thrown);
  // The user's own harness says how the function is meant to be called.
  const isShielded = harness.origin !== "user" && (await script.analyze()).visibility === "internal";
  if (!doubt && !isShielded) return { feasible: true, reason: `It replays in a fresh process. ${verdict.reason}` };

  const input = Buffer.from(crash.input, "base64");
  const payload = input.subarray(0, Math.max(0, input.length - script.tail(harness)));
  const callers = (await script.publicCallers(through)).slice(0, MOST_CALLERS);
  for (const entry of harness.origin === "model" && !isShielded ? [script, ...callers] : callers) {
    const shown = await reproduceThrough(entry, crash, payload);
    if (shown) return shown;
  }
  const tried = callers.map(({ target }) => target.function).join(", ");
  const attempt = tried
    ? `A short run through ${tried} did not confirm it.`
    : "No public function was found to call it.";
  const shield = `${script.target.function} is private, so its callers may never pass such an input.`;
  return { feasible: false, reason: doubt && !tried ? doubt.reason : `${doubt?.reason ?? shield} ${attempt}` };
}
