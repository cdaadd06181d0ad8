import { statSync } from "node:fs";
import { posix } from "node:path";
import { z } from "zod";
import { UserError } from "../../protocol/errors";
import { parseJson } from "../../protocol/json";
import { rtlFiles } from "../design/design";
import { testsByCheckpoint } from "../evidence/checkpoints";
import { findFiles, readIfPresent } from "../files/find";
import type { Job } from "../job";
import type { Count, TestRun } from "../simulators/results";
import { escapeGlob, fill } from "../stages/placeholders";
import { defineChecker, type Gate, pass, type Refusal, refuse } from "./checker";
import { allTestFiles } from "./unity-test";

/** A percentage. Nobody asks for 0.9%, so a value up to 1 is a fraction. */
const threshold = z
  .number()
  .min(0)
  .max(100)
  .transform((value) => (value <= 1 ? Math.round(value * 1e6) / 1e4 : value))
  .optional();

// In toffee's report, "hints" means hits.
const bin = z.object({ name: z.string(), hints: z.number() });
const point = z.object({ name: z.string(), bins: z.array(bin) });
const group = z.object({ name: z.string().optional(), points: z.array(point) });
const toffeeSchema = z.object({
  test_abstract_info: z.record(z.string(), z.unknown()).nullish(),
  coverages: z.object({
    line: z.object({ hints: z.number(), total: z.number() }).nullish(),
    functional: z.object({ groups: z.array(group) }).nullish(),
  }),
});

type Measure = (Count & { missed: string[] }) | undefined;
type Measures = { line: Measure; functional: Measure; toggle: Measure };

const DEFAULT_LINE_COVERAGE = 90;
/** The files of one checkout or copy are written in any order, within about this long. */
const CHECKOUT_MS = 2000;
const REPORT_NAME = "toffee_report.json";
/** Where to look for it after {OUT}: the workspace, and the folders that toffee and UCAgent write to. */
const REPORT_FOLDERS = [".", "reports", "uc_test_report"];

/** Coverage thresholds, on a fresh run of the tests or on a report written by toffee. */
export const toffeeReportChecker = defineChecker({
  name: "ToffeeReportChecker",
  args: z.strictObject({
    report: z.string().optional(),
    min_line_coverage: threshold,
    min_functional_coverage: threshold,
    min_toggle_coverage: threshold,
  }),
  async check(args, gate) {
    const measures = await (args.report === undefined
      ? findMeasures(gate)
      : readReport(gate.job, fill(args.report, gate.job.flow.variables)));
    if ("error" in measures) return measures;

    const { min_functional_coverage: functional, min_toggle_coverage: toggle } = args;
    const line = args.min_line_coverage ?? ((functional ?? toggle) === undefined ? DEFAULT_LINE_COVERAGE : undefined);
    const messages: string[] = [];
    for (const [kind, goal] of [
      ["line", line],
      ["functional", functional],
      ["toggle", toggle],
    ] as const) {
      if (goal === undefined) continue;
      const measure = measures[kind];
      if (!measure && kind !== "functional" && gate.job.design.simulator === "icarus") {
        throw new UserError(`The stage needs ${kind} coverage, which Icarus does not measure. Use Verilator.`);
      }
      if (!measure)
        return refuse(`No ${kind} coverage was measured, and the goal is ${goal}%. Add tests that measure it.`);
      const figure = `The ${kind} coverage is ${measure.covered} of ${measure.total}`;
      if (100 * measure.covered < goal * measure.total) {
        return refuse(`${figure}, below the goal of ${goal}%. Add tests that reach more.`, measure.missed);
      }
      messages.push(`${figure}.`);
    }
    return pass(messages.join(" "));
  },
});

/** What a fresh run of the tests measures. Where none of them simulates the design, a report of toffee's stands in. */
async function findMeasures({ job, evidence }: Gate): Promise<Measures | Refusal> {
  const tests = await allTestFiles(job);
  const run = tests.length > 0 ? await evidence.tests(tests) : undefined;
  if (!run?.coverage) {
    for (const folder of [`${escapeGlob(job.design.outDir)}/**`, ...REPORT_FOLDERS]) {
      const [file] = await findFiles(job.run.workspace, [`${folder}/${REPORT_NAME}`]);
      if (file !== undefined) return readReport(job, file);
    }
  }
  if (!run) return refuse(`No coverage was measured: there is no ${REPORT_NAME}, and no test in ${job.design.outDir}.`);
  return run.errors.length > 0 ? refuse("The tests do not run:", run.errors) : measureRun(run);
}

async function readReport(job: Job, file: string): Promise<Measures | Refusal> {
  const {
    run: { workspace },
    files,
  } = job;
  if ((await files.ours()).includes(workspace.relative(file)))
    return refuse(`${file} must come from a test run, not from you.`, [], [file]);
  const report = toffeeSchema.safeParse(parseJson((await readIfPresent(workspace, file)) ?? ""));
  if (!report.success)
    return refuse(`${file} is missing or is not a toffee report. Run the tests that write it.`, [], [file]);
  const newer = await newerThanReport(job, file, Object.keys(report.data.test_abstract_info ?? {}));
  if (newer.length > 0)
    return refuse(`${file} is stale. Run the tests that write it again, since these changed:`, newer, [file]);
  const failed = Object.entries(report.data.test_abstract_info ?? {})
    .filter(([, status]) => /^(fail|error)/i.test(String(status)))
    .map(([test]) => test);
  return failed.length > 0 ? refuse(`${file} records tests that fail:`, failed, failed) : measureReport(report.data);
}

/** The RTL, and the files of the tests that the report names, where they were changed after it was written. */
async function newerThanReport(job: Job, report: string, tests: string[]): Promise<string[]> {
  const { workspace } = job.run;
  const named = (await allTestFiles(job)).filter((file) => tests.some((test) => test.includes(posix.basename(file))));
  const modified = (file: string) => statSync(workspace.absolute(file)).mtimeMs;
  return [...rtlFiles(job.design), ...named].filter((file) => modified(file) > modified(report) + CHECKOUT_MS);
}

function measureRun(run: TestRun): Measures {
  const { coverage } = run;
  return {
    line: coverage && { ...coverage.lines, missed: coverage.uncovered.map(({ file, line }) => `${file}:${line}`) },
    toggle: coverage && { ...coverage.toggles, missed: [] },
    functional: measureBins([...testsByCheckpoint(run)].map(([name, tests]) => ({ name, hints: tests.length }))),
  };
}

function measureReport({ coverages: { line, functional } }: z.infer<typeof toffeeSchema>): Measures {
  const bins = (functional?.groups ?? []).flatMap(({ name: groupName, points }) =>
    points.flatMap((each) =>
      each.bins.map(({ name, hints }) => ({ name: [groupName, each.name, name].filter(Boolean).join("/"), hints })),
    ),
  );
  return {
    line: line && line.total > 0 ? { covered: line.hints, total: line.total, missed: [] } : undefined,
    toggle: undefined,
    functional: measureBins(bins),
  };
}

function measureBins(bins: z.infer<typeof bin>[]): Measure {
  const missed = bins.filter((each) => each.hints === 0).map((each) => each.name);
  return bins.length === 0 ? undefined : { covered: bins.length - missed.length, total: bins.length, missed };
}
