import { readdir, readFile, stat } from "node:fs/promises";
import path from "node:path";
import type { Crash } from "../../language";
import { type Fuzzer, REPLAY_ARGUMENTS, runFuzzer, runInput, steering } from "../libfuzzer";
import { parseRemarks } from "../sanitizer-report";
import { isSuppressed } from "./attempts";
import { crashesIn, isRemark } from "./crash";

/** For each round. Each takes a second or more to trace, and the rest come up in the next. */
const MOST_UNDEFINED = 8;
const MOST_LEAKS = 3;
const MOST_INPUTS_PER_LEAK = 6;
/** Keeps a command line short enough for any system. */
const MOST_FILES = 2048;

/** The leaks and undefined behaviour of one input, in the user's code. What leads to a crash is left to the crash. */
async function remarksOn(fuzzer: Fuzzer, input: Buffer, leaks: boolean): Promise<Crash[]> {
  const { faults } = await runInput(fuzzer, input, { leaks });
  if (!faults.every(isRemark)) return [];
  return faults.filter(
    ({ site, report }) => site && !parseRemarks(report).some((parsed) => isSuppressed(fuzzer, parsed)),
  );
}

/** Replays the inputs that the driver has kept since the last call. */
export async function newUndefinedBehaviour(fuzzer: Fuzzer): Promise<Crash[]> {
  const { undefinedInputs, examined } = fuzzer;
  const names = (await readdir(undefinedInputs)).filter((name) => !examined.has(name)).sort();
  const found: Crash[] = [];
  for (const name of names.slice(0, MOST_UNDEFINED)) {
    examined.add(name);
    found.push(...(await remarksOn(fuzzer, await readFile(path.join(undefinedInputs, name)), false)));
  }
  return found;
}

function leakSignatures({ project }: Fuzzer, output: string): string[] {
  const leaks = crashesIn(project, output, Buffer.alloc(0)).filter(({ kind }) => kind === "leak");
  return [...new Set(leaks.map(({ signature }) => signature))];
}

export async function smallestFirst(folders: readonly string[]): Promise<string[]> {
  const files: { file: string; size: number }[] = [];
  for (const folder of folders) {
    for (const name of await readdir(folder)) {
      const file = path.join(folder, name);
      files.push({ file, size: (await stat(file)).size });
    }
  }
  return files.sort((a, b) => a.size - b.size).map(({ file }) => file);
}

/** The smallest of the inputs that has a leak. It tries ever larger batches, then halves the one that leaks. */
async function findLeaking(fuzzer: Fuzzer, files: readonly string[], signature: string): Promise<string | undefined> {
  const { env, asanOptions, writes } = steering(fuzzer);
  const leaks = async (batch: readonly string[]) => {
    const { stderr } = await runFuzzer(fuzzer, [...REPLAY_ARGUMENTS, "-close_fd_mask=3", ...batch], {
      writes,
      env: { ...env, FAULTLINE_LEAKS: "1" },
      asanOptions: [...asanOptions, "detect_leaks=1"],
    });
    return leakSignatures(fuzzer, stderr).includes(signature);
  };
  for (let start = 0, size = 8; start < files.length; start += size, size = Math.min(size * 8, MOST_FILES)) {
    let batch = files.slice(start, start + size);
    if (!(await leaks(batch))) continue;
    while (batch.length > 1) {
      const half = batch.slice(0, batch.length >> 1);
      batch = (await leaks(half)) ? half : batch.slice(half.length);
    }
    return batch[0];
  }
  return undefined;
}

/** What the smallest input with this leak shows. One that also meets a known crash shows nothing, so the next is tried. */
async function traceLeak(fuzzer: Fuzzer, files: readonly string[], signature: string): Promise<Crash[]> {
  let rest = files;
  for (let tried = 0; tried < MOST_INPUTS_PER_LEAK; tried++) {
    const file = await findLeaking(fuzzer, rest, signature);
    if (!file) break;
    const remarks = await remarksOn(fuzzer, await readFile(file), true);
    if (remarks.length > 0 || !fuzzer.skips.reads) return remarks;
    rest = rest.slice(rest.indexOf(file) + 1);
  }
  return [];
}

/** Finds an input for each new leak in `output`, which is that of one run over all of `folders`. */
export async function newLeaks(fuzzer: Fuzzer, output: string, folders: readonly string[]): Promise<Crash[]> {
  const signatures = leakSignatures(fuzzer, output).filter((signature) => !fuzzer.examined.has(signature));
  const files = signatures.length > 0 ? await smallestFirst(folders) : [];
  const found: Crash[] = [];
  for (const signature of signatures.slice(0, MOST_LEAKS)) {
    if (fuzzer.examined.has(signature)) continue;
    const leaks = await traceLeak(fuzzer, files, signature);
    // Blocks that one input loses together are one mistake, so the first stands for them all.
    found.push(...leaks.filter((leak) => leak.kind === "leak" && !fuzzer.examined.has(leak.signature)).slice(0, 1));
    for (const seen of [signature, ...leaks.map((leak) => leak.signature)]) fuzzer.examined.add(seen);
  }
  return found;
}
