import { statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import path, { posix } from "node:path";
import { z } from "zod";
import { UserError } from "../protocol/errors";
import type { RunContext } from "../run/context";
import { readStored } from "../workspace/stored-files";
import type { Design } from "./design/design";
import { readDutFile } from "./design/dut-file";
import { loadDesign } from "./design/load";
import { objectionTo } from "./evidence/objections";
import { hashTest, readEvidence, type StoredEvidence, sourcesOfTest } from "./evidence/stored-finding";
import { isFile } from "./files/find";
import { runTests } from "./simulators/run-tests";
import { withScratch } from "./simulators/scratch";
import { STRUCTURAL_TESTS } from "./structural/checks";
import { writeTestbench } from "./testbench/scaffold";

/** `unknown`: the test is gone, has changed or no longer runs, so it says nothing about the bug. */
export type VerifyReplay = { status: "reproduces" | "fixed" | "unknown"; reason: string };

const PORT_MAP = {
  version: Number.MAX_SAFE_INTEGER,
  schema: z.object({ sources: z.object({ files: z.array(z.string()), include_dirs: z.array(z.string()) }) }),
};
const literals = z.record(z.string(), z.coerce.string()).nullish();

/** Runs a finding's test, with its seed, on the design as it is now. Only the same test, passing, shows a fix. */
export async function replayVerifyFinding(run: RunContext, folder: string): Promise<VerifyReplay> {
  const evidence = await readEvidence(run.workspace, folder);
  const { out, test, seed, request } = evidence;
  const unknown = (why: string): VerifyReplay => ({
    status: "unknown",
    reason: `${why}, so it cannot show whether the bug is fixed. Restore it, or verify the module again.`,
  });
  const [file] = await sourcesOfTest(run.workspace, out, test);
  if (file !== undefined && !isFile(run.workspace, file)) return unknown(`${file} is gone`);

  const design = await (request ? loadDesign(run, { ...request, out }) : loadAsBuilt(run, evidence));
  await writeTestbench(run, design);
  const { tests, errors } = await runTests(run, design, { tests: [test], seed });
  const result = tests.find(({ id }) => id === test);
  const message = (result?.failure?.message ?? errors.join("\n")).trim();
  if (!result || result.status === "skipped") {
    const { status, reason } = unknown(`${test} no longer runs`);
    return { status, reason: `${reason}\n${message}`.trim() };
  }
  if (result.status === "failed") {
    // The structural checks are plain pytest functions, which judge the traces of simulations that they share.
    const simulated = result.simulated || test.startsWith(`${STRUCTURAL_TESTS}::`);
    const isEvidence = result.failure?.kind === "rtl-assertion" || !objectionTo({ ...result, simulated }, design);
    const headline = message.split("\n", 1)[0];
    return isEvidence
      ? { status: "reproduces", reason: `${test} still fails with seed ${seed}: ${headline}` }
      : unknown(`${test} now fails in a way that is no evidence against the design (${headline})`);
  }
  const changed = await changedSince(run, design, evidence, folder);
  if (changed.length > 0) return unknown(`${test} passes, but ${changed.join(", ")} changed since it failed`);
  return { status: "fixed", reason: `${test} is unchanged, and now passes with seed ${seed}.` };
}

async function changedSince({ workspace }: RunContext, design: Design, evidence: StoredEvidence, folder: string) {
  const { testHashes: before, test, out } = evidence;
  if (before) {
    const now = await hashTest(workspace, design, test);
    return Object.keys(before).filter((file) => now[file] !== before[file]);
  }
  const modified = (file: string) => statSync(workspace.absolute(file)).mtimeMs;
  const saved = modified(`${folder}/finding.json`);
  return (await sourcesOfTest(workspace, out, test)).filter((file) => modified(file) > saved);
}

/** A finding of the first release does not say how its design was named, but the testbench says how it was built. */
export async function loadAsBuilt(
  run: RunContext,
  { out, top: built }: Pick<StoredEvidence, "out" | "top">,
): Promise<Design> {
  const { workspace } = run;
  const portMap = posix.join(out, "bench/design.json");
  const sources = (await readStored(workspace.absolute(portMap), PORT_MAP))?.sources;
  if (!sources) throw new UserError(`${portMap} is gone, and the finding needs it. Verify ${built} again.`);
  const wrapper = `${out}/${built}.svh`;
  const top = sources.files.includes(wrapper) ? built.replace(/_wrapper$/, "") : built;
  const { document } = await readDutFile(workspace, out, top);
  const { parameters, defines } = z.object({ parameters: literals, defines: literals }).parse(document.toJS());
  const lines = [
    ...sources.include_dirs.map((folder) => `-I "${workspace.absolute(folder)}"`),
    ...Object.entries(defines ?? {}).map(([name, value]) => `-D${name}=${value}`),
    ...sources.files.filter((file) => file !== wrapper).map((file) => `"${workspace.absolute(file)}"`),
  ];
  return withScratch(run, async (folder) => {
    const filelist = path.join(folder, "design.f");
    await writeFile(filelist, lines.join("\n"));
    return loadDesign(run, { path: workspace.relative(filelist), top, params: parameters ?? {}, out });
  });
}
