import { randomUUID } from "node:crypto";
import { copyFile, mkdir, readdir, rm } from "node:fs/promises";
import path from "node:path";
import type { Crash, Fuzzing, FuzzOptions, Site } from "../../language";
import { readCoverage } from "../coverage";
import { type Fuzzer, REPLAY_ARGUMENTS, runFuzzer, steering } from "../libfuzzer";
import { parseReport } from "../sanitizer-report";
import { noteCrash } from "./attempts";
import { fuzz } from "./campaign";
import { tryLongInputs } from "./long-inputs";
import { newLeaks, newUndefinedBehaviour } from "./remarks";

const CORPUS_TIMEOUT_MS = 10 * 60_000;
const MOST_PASSES = 8;
export const NO_LEAK_CHECK = /LeakSanitizer has encountered a fatal error|detect_leaks is not supported/;
const NO_LEAK_CHECK_NOTE =
  "Leaks were not looked for, since LeakSanitizer cannot run here. Start Faultline outside a debugger, or allow ptrace in the container.";

const UNOPTIMISED_NOTE =
  "The optimised build failed or took too long, so fuzzing was several times slower than it could be.";

/**
 * Moves the seeds that reach new code into the corpus, which lasts, and drops the rest. libFuzzer has left a file in
 * `features` under the name of each. Its own merge would do, but it passes paths through a shell.
 */
async function keepUsefulSeeds({ seeds }: Fuzzer, corpus: string, features: string): Promise<void> {
  const useful = new Set(await readdir(features));
  for (const name of await readdir(seeds)) {
    const seed = path.join(seeds, name);
    if (useful.has(name)) await copyFile(seed, path.join(corpus, name));
    await rm(seed);
  }
}

function runCorpus(fuzzer: Fuzzer, corpus: string, profile: string) {
  const { env, asanOptions, writes } = steering(fuzzer);
  const args = ["-runs=0", ...REPLAY_ARGUMENTS, "-close_fd_mask=3", `-features_dir=${path.dirname(profile)}`];
  return runFuzzer(fuzzer, [...args, corpus, fuzzer.seeds], {
    env: { ...env, LLVM_PROFILE_FILE: profile, FAULTLINE_LEAKS: "1" },
    asanOptions: [...asanOptions, "detect_leaks=1"],
    writes: [...writes, path.dirname(profile)],
    timeoutMs: CORPUS_TIMEOUT_MS,
  });
}

/**
 * Runs the corpus under the exact build. That measures its coverage, shows its leaks, and finds a faulty access that the
 * optimiser had removed. `output` is undefined if no pass got to the end.
 */
async function reviewCorpus(fuzzer: Fuzzer, options: FuzzOptions, profile: string, isCrashed: boolean) {
  // Short inputs that ran before a crash made the fuzzer pass over them still count. libFuzzer always adds the empty one.
  const withShortInputs = { ...fuzzer, skips: { ...fuzzer.skips, leastSize: 1 } };
  const hasEnded = (output: string) => /^Done \d+ runs/m.test(output);
  if (fuzzer.skips.leastSize > 1) {
    const { stderr } = await runCorpus(withShortInputs, options.corpus, profile);
    if (hasEnded(stderr)) return { output: stderr };
  }
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const { stderr, artifact } = await runCorpus(fuzzer, options.corpus, profile);
    if (hasEnded(stderr)) return { output: stderr };
    const report = parseReport(stderr);
    // With a crash in hand, another is left where the next round will meet it.
    if (!report || !artifact || isCrashed) break;
    const crash = await noteCrash(fuzzer, options, report, artifact);
    if (crash) return { crash };
  }
  return {};
}

/** One round: fuzzes, then measures the corpus and looks in it for leaks and undefined behaviour. */
export async function fuzzRound(fuzzer: Fuzzer, options: FuzzOptions, target: Site): Promise<Fuzzing> {
  const ran = await fuzz(fuzzer, options);
  if (ran.failure) return ran;
  const fuzzing = { ...ran, crash: ran.crash ?? (await tryLongInputs(fuzzer, options)) };
  const folder = path.join(fuzzer.project.run.dir, `profile-${randomUUID()}`);
  const profile = path.join(folder, "raw");
  try {
    await mkdir(folder, { recursive: true });
    const { output, crash = fuzzing.crash } = await reviewCorpus(fuzzer, options, profile, Boolean(fuzzing.crash));
    const coverage = output === undefined ? undefined : await readCoverage(fuzzer, profile, target);
    const found = [
      ...(await newUndefinedBehaviour(fuzzer)),
      ...(await newLeaks(fuzzer, output ?? "", [options.corpus, fuzzer.seeds])),
    ];
    const isOfCrash = ({ site }: Crash) => site?.file === crash?.site?.file && site?.line === crash?.site?.line;
    const remarks = new Map(found.filter((remark) => !isOfCrash(remark)).map((remark) => [remark.signature, remark]));
    if (coverage && !crash) await keepUsefulSeeds(fuzzer, options.corpus, folder);
    return {
      ...ran,
      ...(crash && { crash }),
      ...(coverage && { coverage }),
      remarks: [...remarks.values()],
      notes: [
        ...(NO_LEAK_CHECK.test(output ?? "") ? [NO_LEAK_CHECK_NOTE] : []),
        ...(fuzzer.fastest === fuzzer.executable.path ? [UNOPTIMISED_NOTE] : []),
      ],
    };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
