import { randomUUID } from "node:crypto";
import { readdir, readFile, rm } from "node:fs/promises";
import path from "node:path";
import { corpusName, writeSeeds } from "../../common/seeds";
import type { Crash, Site } from "../../language";
import { countsIn } from "../coverage";
import { type Fuzzer, REPLAY_ARGUMENTS, runFuzzer } from "../libfuzzer";
import { sourceText } from "../project";

const MOST_INPUTS = 600;
/** Each pass drops one input that crashes too. */
const MOST_PASSES = 10;
/** What follows one of these on a line may not run when the line does. */
const CONDITION = /\?|&&|\|\||\belse\b|\bcase\b|\b(?:if|while|for)\b.*\)\s*[\w{]/;

/** True if the faulting part of a line runs whenever the line does. */
async function runsWithItsLine({ project }: Fuzzer, { report }: Crash, { file, line }: Site): Promise<boolean> {
  const place = `${project.run.workspace.absolute(file)}:${line}:`;
  const column = Number.parseInt(report.split(place)[1] ?? "", 10);
  const text = (await sourceText(project, project.run.workspace.absolute(file))).split("\n", line).at(-1) ?? "";
  return column > 0 && !CONDITION.test(text.slice(0, column));
}

/**
 * The fuzzer's inputs so far, each with the crashing input's arguments in place of its own. After an early crash there
 * may be none as long as that input, so plain data of its length joins them.
 */
async function withSameArguments({ corpus, seeds, tail }: Fuzzer, crashing: Buffer): Promise<Buffer[]> {
  const ending = Buffer.concat([Buffer.alloc(tail.total), crashing]).subarray(crashing.length);
  const length = Math.max(0, crashing.length - tail.total);
  const inputs: Buffer[] = ["a", 1].map((filler) => Buffer.concat([Buffer.alloc(length, filler), ending]));
  for (const folder of corpus ? [corpus, seeds] : [seeds]) {
    for (const name of (await readdir(folder)).slice(0, MOST_INPUTS)) {
      const input = await readFile(path.join(folder, name));
      inputs.push(Buffer.concat([input.subarray(0, Math.max(0, input.length - tail.total)), ending]));
    }
  }
  return inputs;
}

/**
 * True if other data, after the very same set-up calls, runs through the faulting line and the calls that lead to it.
 * A division by zero or a null pointer there is then the data's doing, and no set-up call is missing.
 */
export async function worksWithOtherData(fuzzer: Fuzzer, crash: Crash): Promise<boolean> {
  const { project } = fuzzer;
  if (!crash.site) return false;
  const sites = [crash.site, ...crash.callers];
  for (const site of sites) if (!(await runsWithItsLine(fuzzer, crash, site))) return false;

  const folder = path.join(project.run.dir, `set-up-${randomUUID()}`);
  const [inputs, profile] = [path.join(folder, "inputs"), path.join(folder, "profile")];
  try {
    await writeSeeds(inputs, await withSameArguments(fuzzer, Buffer.from(crash.input, "base64")), 0);
    // libFuzzer adds the empty input, which would choose other arguments.
    const env = { LLVM_PROFILE_FILE: profile, FAULTLINE_LEAST_SIZE: "1" };
    for (let pass = 0; pass < MOST_PASSES; pass++) {
      const args = ["-runs=0", ...REPLAY_ARGUMENTS, "-close_fd_mask=3", inputs];
      const { exitCode, artifact } = await runFuzzer(fuzzer, args, { env, writes: [folder] });
      if (artifact) await rm(path.join(inputs, corpusName(artifact)), { force: true });
      if (exitCode !== 0) continue;
      const counts = await countsIn(fuzzer, profile);
      return sites.every(({ file, line }) => counts.get(project.run.workspace.absolute(file))?.lines.get(line));
    }
    return false;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
