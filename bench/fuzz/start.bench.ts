// The time from typing the command to the first execution, beside a build of the same sources with clang alone.
import type { Benchmark, Figure } from "../figures";
import { timed } from "../statistics";
import { buildLibrary, FUZZ_FLAGS, linkHarness } from "./support/by-hand";
import { fuzzCommand } from "./support/command";
import { chosen, LIBRARIES, type Library } from "./support/libraries";
import { inScratch, treeOf, workspaceOf } from "./support/trees";

const ALLOWANCE_MS = 1500;
const seconds = (ms: number) => `${(ms / 1000).toFixed(1)} s`;

async function measure(library: Library, scratch: string) {
  const [tree, workspace] = [await treeOf(library), await workspaceOf(library, scratch)];
  const bare = await timed(async () =>
    linkHarness(await buildLibrary({ tree, scratch, library, flags: FUZZ_FLAGS }), library.harness),
  );
  const start = async () => {
    const run = await fuzzCommand(workspace, [library.entry.file, library.entry.function, "--time=1"], {
      stopAt: () => true,
    });
    return run.firstExecutionMs ?? Number.POSITIVE_INFINITY;
  };
  return { name: library.name, bare: bare.ms, cold: await start(), cached: await start() };
}

const benchmark: Benchmark = async () => {
  const results: Awaited<ReturnType<typeof measure>>[] = [];
  for (const library of chosen(LIBRARIES)) results.push(await inScratch((scratch) => measure(library, scratch)));
  const cached = results.map(
    ({ name, cold, cached }): Figure => ({
      measure: `Cached start, against the cold one: ${name}`,
      value: cached / cold,
      unit: "×",
      ...(name === "md4c" && { target: { atMost: 0.5 } }),
      detail: `${seconds(cached)} against ${seconds(cold)}`,
    }),
  );
  const cold = results.map(
    ({ name, bare, cold }): Figure => ({
      measure: `Cold start less 1.5 s, against a bare build: ${name}`,
      value: (cold - ALLOWANCE_MS) / bare,
      unit: "×",
      target: { atMost: 1.5 },
      detail: `${seconds(cold)} against ${seconds(bare)}`,
    }),
  );
  return [...cold, ...cached];
};
export default benchmark;
