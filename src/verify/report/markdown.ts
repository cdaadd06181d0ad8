import { escapeMarkdown, inlineCode } from "../../protocol/markdown";
import type { Waveform } from "../../protocol/pictures";
import { counted } from "../../protocol/wording";
import { describeDesign } from "../design/describe";
import { changedFiles } from "../files/find";
import { type Block, join, list, place, section, table } from "./blocks";
import type { Conclusion, Work } from "./conclusion";
import { describeCoverage, describeStatements } from "./coverage";
import { describeFinding } from "./findings";
import { describeMutation, describeWaivers } from "./mutation";
import { summarise } from "./summary";

const WHO_WORKED = {
  model: "Functional: a model did the work of each stage, and checkers decided when it was done.",
  outside:
    "Functional: an agent outside Faultline did the work of each stage, and checkers decided when it was done. Its own tools may have shown it the RTL while it wrote the reference model.",
  none: "Structural, with no model. Behaviour was not checked against a specification.",
};

const SIMULATORS = {
  verilator: "The simulator was Verilator. It has two states, so X and Z were not modelled.",
  icarus: "The simulator was Icarus. It has four states, and measures no line or toggle coverage.",
};

/** The report that the user keeps, and the waveforms that it draws. Text from files, tests and the model stays text. */
export async function renderReport(
  work: Work,
  conclusion: Conclusion,
): Promise<{ markdown: string; waveforms: Waveform[] }> {
  const { design } = work.job;
  const findings = await Promise.all(conclusion.findings.map((finding) => describeFinding(finding, work)));
  const markdown = `${join([
    `# Verification of ${inlineCode(design.top)}`,
    summarise(design.top, conclusion),
    section(
      "Findings",
      findings.map(({ text }) => text),
    ),
    section("Closed bugs", [
      table(
        ["Bug", "Summary", "Tests that failed on it, and have passed since"],
        (work.evidence?.closed ?? []).map(({ name, summary, tests }) => [name, summary, tests.join(", ")]),
      ),
    ]),
    section("Waivers", describeWaivers(work, conclusion)),
    section("Specification", await describeStatements(work)),
    section("Tests", describeTests(work)),
    section("Coverage", describeCoverage(work)),
    section("Mutation", await describeMutation(work)),
    section("Structural checks", describeStructural(work)),
    section("Stages", await describeStages(work, conclusion)),
    section("Scope", describeScope(work)),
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
  return { markdown, waveforms: findings.flatMap(({ waveform }) => waveform ?? []) };
}

function describeScope({ job, evidence }: Work): Block[] {
  const { design, specification, agent, subject } = job;
  const assertions = `${counted(design.assertions.length, "assertion")} of the design's own ${design.assertions.length === 1 ? "was" : "were"} active.`;
  const against =
    specification.file === undefined
      ? "There is no specification file, so expectations came from the module's own comments and code. Expectations read from the RTL cannot show that the RTL is wrong."
      : `The specification is ${inlineCode(specification.file)}.`;
  return [
    list([
      WHO_WORKED[agent],
      agent !== "none" && against,
      assertions,
      !evidence?.mutation &&
        "Test strength was not measured: coverage shows what ran, not whether a test would notice a fault there.",
      SIMULATORS[design.simulator],
    ]),
    "The results hold for these files, and for no later version of them:",
    table(
      ["File", "SHA-256 begins"],
      Object.entries(subject).map(([file, hash]) => [file, hash.slice(0, 16)]),
    ),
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
