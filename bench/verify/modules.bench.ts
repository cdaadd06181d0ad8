// Verifies modules of three real processors with no model, given only the file and the top.
import { readFile } from "node:fs/promises";
import path from "node:path";
import { glob } from "tinyglobby";
import type { Benchmark } from "../figures";
import { median, timed } from "../statistics";
import { folderOf, IBEX, inCopyOf, MOR1KX, SERV, verify } from "./projects";

const PER_PROJECT = 11;

/**
 * The rule: of the files under the project's RTL folder that declare a module of their own name, sorted by path,
 * eleven at even steps from the first. Nothing is left out for its size, or because it does not work.
 */
async function chooseModules(root: string, rtl: string): Promise<string[]> {
  const candidates: string[] = [];
  for (const file of (await glob(`${rtl}/**/*.{v,sv}`, { cwd: root })).sort()) {
    const declaration = new RegExp(`^\\s*module\\s+${path.parse(file).name}\\b`, "m");
    if (declaration.test(await readFile(path.join(root, file), "utf8"))) candidates.push(file);
  }
  const steps = Array.from({ length: PER_PROJECT }, (_, step) => Math.floor((step * candidates.length) / PER_PROJECT));
  return candidates.filter((_, index) => steps.includes(index));
}

async function tryModule(root: string, file: string) {
  const top = path.parse(file).name;
  const { result, ms } = await timed(() => verify(root, [file, "--top", top]));
  const report = "refusal" in result ? undefined : result;
  const lines = report?.coverage?.lines;
  const findings = report?.findings ?? [];
  const account =
    "refusal" in result
      ? [result.refusal]
      : [
          result.outcome,
          `${lines?.covered}/${lines?.total} lines`,
          ...findings.map((f) => `${f.verdict}: ${f.message}`),
        ];
  console.error(`${top} (${(ms / 1000).toFixed(0)} s): ${account.join("; ")}`);
  // A simulation that stops before its stimulus still leaves a coverage file, but passes no check.
  const simulated = lines !== undefined && lines.covered > 0 && (report?.tests.passed ?? 0) > 0;
  return { top, simulated, findings, share: lines ? (100 * lines.covered) / lines.total : 0 };
}

const benchmark: Benchmark = async () => {
  const results: Awaited<ReturnType<typeof tryModule>>[] = [];
  for (const project of [SERV, IBEX, MOR1KX]) {
    await inCopyOf(await folderOf(project), async (root) => {
      for (const file of await chooseModules(root, project.rtl)) results.push(await tryModule(root, file));
    });
  }
  const names = (chosen: typeof results) => chosen.map(({ top }) => top).join(", ") || "none";
  const having = (verdict: string) => results.filter(({ findings }) => findings.some((f) => f.verdict === verdict));
  const simulated = results.filter((each) => each.simulated);
  return [
    {
      measure: "Modules that simulate and report coverage",
      value: (100 * simulated.length) / results.length,
      unit: "%",
      target: { atLeast: 90 },
      detail: `${simulated.length} of ${results.length}; the others: ${names(results.filter((each) => !each.simulated))}`,
    },
    {
      measure: "Modules with a confirmed finding, each counted as false",
      value: having("confirmed").length,
      unit: "",
      target: { atMost: 0 },
      detail: names(having("confirmed")),
    },
    {
      measure: "Modules with an unconfirmed finding",
      value: having("unconfirmed").length,
      unit: "",
      detail: names(having("unconfirmed")),
    },
    {
      measure: "Lines that random stimulus covers",
      value: median(simulated.map(({ share }) => share)),
      unit: "%",
      detail: "the median module",
    },
  ];
};

export default benchmark;
