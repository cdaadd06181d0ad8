// Executions a second over a whole run, beside the shortest harness for the same call, from the same seeds and with the same flags.
import path from "node:path";
import { instrumentation } from "../../src/fuzz/languages/c/engine/instrumentation";
import type { Benchmark } from "../figures";
import { geometricMean } from "../statistics";
import { buildLibrary, fuzzByHand, linkHarness } from "./support/by-hand";
import { fuzzCommand } from "./support/command";
import { recordConfirmed } from "./support/confirmed";
import { chosen, libraryNamed } from "./support/libraries";
import { readStartingPoint, type StartingPoint, writeStartingPoint } from "./support/starting-point";
import { benchFile, inScratch, treeOf, workspaceOf } from "./support/trees";

const SECONDS = 15;
/** Calls that take little but their data, so that both harnesses give the library the same work, and that have no bug to stop at. */
const CALLS = [
  { name: "cjson", entry: ["cJSON.c", "cJSON_ParseWithLength"], harness: "cjson.c" },
  { name: "lz4", entry: ["lib/lz4.c", "LZ4_decompress_safe"], harness: "lz4.c" },
  { name: "utf8proc", entry: ["utf8proc.c", "utf8proc_NFC"], harness: "utf8proc.c" },
  { name: "pugixml", entry: ["src/pugixml.cpp", "pugi::xml_document::load_string"], harness: "pugixml.cpp" },
];

async function measure({ name, entry, harness }: (typeof CALLS)[number], scratch: string) {
  const library = libraryNamed(name);
  const [tree, workspace] = [await treeOf(library), await workspaceOf(library, scratch)];
  let point: StartingPoint | undefined;
  const onProgress = () => {
    point ??= readStartingPoint(workspace);
  };
  const args = [...entry, `--time=${SECONDS}`, "--seed=1", "--keep-going"];
  const { report, findings } = await fuzzCommand(workspace, args, { onProgress });
  if (!report || !point) throw new Error(`${name} was not fuzzed: ${report?.explanation}`);
  await recordConfirmed(`executions ${name}`, library, findings);

  const build = await buildLibrary({ tree, scratch, library, flags: instrumentation("fast", []) });
  const program = await linkHarness(build, [benchFile("minimal", harness)]);
  const corpus = path.join(scratch, "corpus");
  const dictionary = writeStartingPoint(point, { before: "", after: "" }, corpus);
  const minimal = await fuzzByHand(program, corpus, { seconds: SECONDS, seed: 1, args: [dictionary] });
  const rates = { name, ours: report.executions / SECONDS, minimal: minimal.executions / minimal.seconds };
  console.error(rates);
  return rates;
}

const benchmark: Benchmark = async () => {
  const results: Awaited<ReturnType<typeof measure>>[] = [];
  for (const call of chosen(CALLS)) results.push(await inScratch((scratch) => measure(call, scratch)));
  return [
    {
      measure: "Executions a second, against a minimal harness",
      value: geometricMean(results.map(({ ours, minimal }) => ours / minimal)),
      unit: "×",
      target: { atLeast: 0.9 },
      detail: results.map(({ name, ours, minimal }) => `${name} ${Math.round(ours)}/${Math.round(minimal)}`).join(", "),
    },
  ];
};
export default benchmark;
