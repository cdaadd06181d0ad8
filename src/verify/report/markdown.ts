import type { Finding } from "../../protocol/findings";
import { codeBlock, escapeMarkdown, inlineCode } from "../../protocol/markdown";
import { describeDesign } from "../design/describe";
import type { Bug } from "../evidence/bugs";
import { testsByCheckpoint } from "../evidence/checkpoints";
import { changedFiles } from "../files/find";
import type { Conclusion, Work } from "./conclusion";
import { describeCount, plural, summarise } from "./summary";

const MAX_ROWS = 200;

type Block = string | false | undefined;

/** The report that the user keeps. Text from files, tests and the model stays text. */
export async function renderReport(work: Work, conclusion: Conclusion): Promise<string> {
  const { design } = work.job;
  return `${join([
    `# Verification of ${inlineCode(design.top)}`,
    summarise(design.top, conclusion),
    section(
      "Findings",
      conclusion.findings.map((finding) => describeFinding(finding, work)),
    ),
    section("Scope", describeScope(work)),
    section("Stages", await describeStages(work, conclusion)),
    section("Structural checks", describeStructural(work)),
    section("Tests", describeTests(work)),
    section("Coverage", describeCoverage(work)),
    section("The design as it was read", [
      describeDesign(design).trim(),
      `To correct any of this, edit ${inlineCode(`${design.outDir}/dut.yaml`)}.`,
    ]),
    section("Lint", [
      table(
        ["Line", "Warning", "Message"],
        design.lint.map((each) => [place(each), each.code, each.message]),
      ),
    ]),
  ])}\n`;
}

function describeFinding(finding: Finding, { evidence }: Work): string {
  const bug = evidence?.bugs.find((each) => each.finding === finding)?.bug;
  return join([
    `### ${escapeMarkdown(finding.kind)} at ${inlineCode(place(finding))} (${finding.verdict})`,
    escapeMarkdown(finding.message),
    finding.reason && escapeMarkdown(finding.reason),
    ...(bug ? describeBug(bug) : []),
    `The evidence is saved in ${inlineCode(finding.dir)}.`,
  ]);
}

function describeBug({ record, failures }: Bug): Block[] {
  const [test] = failures;
  const { message, timeNs, recentCycles } = test?.failure ?? {};
  return [
    `The cause and the line are the model's reading: ${escapeMarkdown(record.cause)}`,
    `With seed ${test?.seed}${timeNs === undefined ? "" : `, the test stops at ${timeNs} ns`}:`,
    codeBlock(join([message, recentCycles])),
    test && `To see it again:\n\n${codeBlock(test.reproduce, "sh")}`,
  ];
}

function describeScope({ job }: Work): Block[] {
  const { design, specification, run } = job;
  const assertions = `${plural(design.assertions.length, "assertion")} of the design's own ${design.assertions.length === 1 ? "was" : "were"} active.`;
  const against =
    specification.file === undefined
      ? "There is no specification file, so expectations came from the module's own comments and code. Expectations read from the RTL cannot show that the RTL is wrong."
      : `The specification is ${inlineCode(specification.file)}.`;
  return [
    list(
      run.model
        ? [
            "Functional: a model did the work of each stage, and checkers decided when it was done.",
            against,
            assertions,
          ]
        : ["Structural, with no model. Behaviour was not checked against a specification.", assertions],
    ),
    "Test strength was not measured: coverage shows what ran, not whether a test would notice a fault there. The simulator has two states, so X and Z were not modelled.",
  ];
}

async function describeStages({ job, flow }: Work, { stages }: Conclusion): Promise<Block[]> {
  if (!flow) return [];
  const revised = await changedFiles(job.run.workspace, flow.progress.closedFiles);
  const rows = job.flow.stages.map((stage, index) => [stage.id, stage.desc, stages[index]?.status ?? ""]);
  return [
    table(["Stage", "Description", "Status"], rows),
    revised.length > 0 &&
      `Changed after their stage had closed, when the RTL and the test results could be seen: ${revised.map(inlineCode).join(", ")}.`,
  ];
}

function describeStructural({ job: { structural } }: Work): Block[] {
  if (!structural) return [];
  const rows = structural.checks.map((check) => [check.title, check.status.replace("-", " "), check.detail]);
  return [table(["Check", "Result", "Detail"], rows), list(structural.notes.map(escapeMarkdown))];
}

function describeTests({ evidence }: Work): Block[] {
  const rows = evidence?.run.tests.map((test) => [test.id, test.status, test.failure?.message.split("\n", 1)[0] ?? ""]);
  return [table(["Test", "Result", "Failure"], rows ?? [])];
}

function describeCoverage({ job, evidence }: Work): Block[] {
  const coverage = evidence?.run.coverage ?? job.structural?.coverage;
  if (!coverage) return [];
  const checkpoints = evidence ? [...testsByCheckpoint(evidence.run)] : [];
  const hit = { covered: checkpoints.filter(([, tests]) => tests.length > 0).length, total: checkpoints.length };
  const uncovered = evidence?.run.coverage
    ? table(
        ["Line not run", "The model's explanation, not verified"],
        evidence.uncovered.map((line) => [place(line), line.reason ?? ""]),
      )
    : table(
        ["Line not run"],
        coverage.uncovered.map((line) => [place(line)]),
      );
  return [
    evidence?.run.coverage ? "Reached by the tests:" : "Reached by the structural checks:",
    list([
      `Lines: ${describeCount(coverage.lines)}`,
      `Toggles: ${describeCount(coverage.toggles)}`,
      ...(hit.total > 0 ? [`Checkpoints: ${describeCount(hit)}`] : []),
    ]),
    table(
      ["Checkpoint", "Hit by"],
      checkpoints.map(([path, tests]) => [path, describeHits(tests)]),
    ),
    uncovered,
  ];
}

function describeHits(tests: string[]): string {
  return tests.length > 2
    ? `${tests.slice(0, 2).join(", ")} and ${tests.length - 2} more`
    : tests.join(", ") || "no test";
}

function place({ file, line }: { file: string; line: number }): string {
  return `${file}:${line}`;
}

function join(blocks: Block[]): string {
  return blocks.filter(Boolean).join("\n\n");
}

function section(title: string, blocks: Block[]): Block {
  return blocks.some(Boolean) && join([`## ${title}`, ...blocks]);
}

function list(items: string[]): string {
  return items.map((item) => `- ${item}`).join("\n");
}

/** Cells are plain text. With no rows there is no table. */
function table(headings: string[], rows: string[][]): Block {
  if (rows.length === 0) return undefined;
  const line = (cells: string[]) => `| ${cells.join(" | ")} |`;
  const body = rows.slice(0, MAX_ROWS).map((row) => line(row.map(escapeMarkdown)));
  const more = rows.length > MAX_ROWS && `${rows.length - MAX_ROWS} more are left out.`;
  return join([[line(headings), line(headings.map(() => "---")), ...body].join("\n"), more]);
}
