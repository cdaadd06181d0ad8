import type { Harness, Reproduction, Subject } from "../language";
import { runInputs } from "./driver";
import { type Fuzzer, placeHarness, prepareFuzzer } from "./fuzzer";
import { minimise, show } from "./minimise";
import type { Thrown } from "./protocol";
import { reach } from "./reach";
import { fuzzRound } from "./round";
import { replaySaved, reproducerFiles } from "./saved-finding";
import type { Script } from "./script";
import { judge } from "./verdict";

const NOT_AGAIN = "It does not happen again with its input alone.";

/** Makes a function in an interpreted language ready to be fuzzed. */
export function subjectOf(script: Script): Subject {
  const { target, slug, extension, guide, supportFiles } = script;
  const fuzzers = new Map<string, Promise<Fuzzer>>();
  const exceptions = new Map<string, Thrown | undefined>();
  const keyOf = ({ harness, crash }: Reproduction) => `${crash.input} ${harness.source}`;

  const fuzzerOf = (harness: Harness): Promise<Fuzzer> => {
    const key = JSON.stringify([harness.source, harness.seeds, harness.hexSeeds]);
    const fuzzer = fuzzers.get(key) ?? prepareFuzzer(script, harness);
    fuzzers.set(key, fuzzer);
    return fuzzer;
  };

  /** A checkpoint holds only the crash, so a resumed run gets its exception by running it again. */
  const thrownBy = async (found: Reproduction): Promise<Thrown | undefined> => {
    if (!exceptions.has(keyOf(found))) {
      const shown = await show(await placeHarness(script, found.harness), Buffer.from(found.crash.input, "base64"));
      exceptions.set(keyOf(found), shown?.thrown);
    }
    return exceptions.get(keyOf(found));
  };

  return {
    ...{ target, slug, extension, guide, supportFiles },
    analyze: () => script.analyze(),
    reference: () => script.reference(),
    prototype: () => script.prototype(),
    repair: (harness, problem, crash) => script.repair(harness, problem, crash),

    async build(harness) {
      if (harness.obstacle) return { ok: false, reason: harness.obstacle, log: "" };
      const { failure } = await runInputs(await placeHarness(script, harness), []);
      if (failure) return { ok: false, reason: script.loadFailure(failure), log: failure.report };
      return { ok: true, sources: [target.file], notes: [] };
    },

    fuzz: async (harness, options) => fuzzRound(await fuzzerOf(harness), options),

    async minimise({ harness, crash }) {
      const shown = await minimise(await placeHarness(script, harness), crash);
      exceptions.set(keyOf({ harness, crash: shown?.crash ?? crash }), shown?.thrown);
      return shown?.crash;
    },

    async blame(found) {
      const thrown = await thrownBy(found);
      if (!thrown) return { fault: found.crash.site ? "code" : "harness", reason: NOT_AGAIN };
      const { is, reason } = judge(script, thrown);
      if (is === "harness") return { fault: "harness", reason };
      const doubt = await script.doubt(found, thrown);
      return doubt?.isHarness ? { fault: "harness", reason: doubt.reason } : { fault: "code", reason };
    },

    async reach(found, through = []) {
      const thrown = await thrownBy(found);
      return thrown ? reach(script, found, thrown, through) : { feasible: false, reason: NOT_AGAIN };
    },

    reproducer: async (found, folder) => reproducerFiles(script, found, folder, await thrownBy(found)),
    replay: (folder, finding) => replaySaved(script, folder, finding),
  };
}
