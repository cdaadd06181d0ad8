// Plants structural bugs one at a time, and verifies with no model and no option.
import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import type { Finding } from "../../src/protocol/findings";
import type { Benchmark, Figure } from "../figures";
import { type Edit, HOSTS, type Host, type Kind } from "./planted-bugs";
import { inCopyOf, verify } from "./projects";

type Result = { kind: Kind; isThirdParty: boolean; verdict: Finding["verdict"] | "missed" };

/** Applies an edit, and returns what undoes it. */
async function apply(root: string, host: Host, { anchor, by, file = host.file }: Edit): Promise<() => Promise<void>> {
  const absolute = path.join(root, file);
  const text = await readFile(absolute, "utf8");
  if (!text.includes(anchor)) throw new Error(`${file} does not contain ${anchor}`);
  await writeFile(absolute, text.replace(anchor, by));
  return () => writeFile(absolute, text);
}

async function findingsIn(root: string, { file }: Host): Promise<Finding[]> {
  const report = await verify(root, [file]);
  if ("refusal" in report) throw new Error(`${file} was refused: ${report.refusal}`);
  return report.findings;
}

async function tryHost(root: string, host: Host): Promise<{ before: Finding[]; results: Result[] }> {
  if (host.assertion) await apply(root, host, { anchor: "endmodule", by: `${host.assertion}\n$&` });
  const before = await findingsIn(root, host);
  const results: Result[] = [];
  for (const bug of host.bugs) {
    const undo = await apply(root, host, bug);
    // A finding keeps its folder from run to run, so one that the correct design has too does not count.
    const fresh = (await findingsIn(root, host)).filter(({ dir }) => !before.some((each) => each.dir === dir));
    await undo();
    const verdicts = fresh.filter(({ kind }) => kind === bug.kind).map(({ verdict }) => verdict);
    const verdict = verdicts.includes("confirmed") ? "confirmed" : (verdicts[0] ?? "missed");
    console.error(
      `${path.basename(host.file)}, ${bug.kind}: ${verdict}`,
      ...fresh.map(({ message }) => `\n  ${message}`),
    );
    results.push({ kind: bug.kind, isThirdParty: host.isThirdParty, verdict });
  }
  return { before, results };
}

function figureFor(measure: string, results: Result[]): Figure {
  const found = results.filter(({ verdict }) => verdict !== "missed").length;
  const confirmed = results.filter(({ verdict }) => verdict === "confirmed").length;
  const thirdParty = results.filter(({ isThirdParty }) => isThirdParty).length;
  const detail = `${found} of ${results.length} found, ${confirmed} confirmed; ${thirdParty} are in third-party RTL`;
  return { measure, value: (100 * found) / results.length, unit: "%", target: { atLeast: 100 }, detail };
}

const benchmark: Benchmark = async () => {
  const runs = [];
  for (const host of HOSTS) runs.push(await inCopyOf(await host.folder(), (root) => tryHost(root, host)));
  const results = runs.flatMap((run) => run.results);
  const alarms = runs.flatMap((run) => run.before);
  const ofKind = (kind: Kind) => results.filter((each) => each.kind === kind);
  return [
    ...[...new Set(results.map(({ kind }) => kind))].map((kind) => figureFor(`Planted: ${kind}`, ofKind(kind))),
    {
      measure: "Confirmed findings before planting",
      value: alarms.filter(({ verdict }) => verdict === "confirmed").length,
      unit: "",
      target: { atMost: 0 },
      detail: `${HOSTS.length} designs, with ${alarms.length} finding(s) of any verdict`,
    },
  ];
};

export default benchmark;
