import { UserError } from "../../protocol/errors";
import type { Finding } from "../../protocol/findings";
import type { Status } from "../../protocol/parts";
import { counted } from "../../protocol/wording";
import type { RunContext } from "../../run/context";
import { describeProtocols } from "../design/describe";
import type { Design } from "../design/design";
import { buildSimulation, runPytest } from "../simulators/pytest";
import type { CodeCoverage, TestResult } from "../simulators/results";
import { stageVerdict } from "../stages/board";
import { writeTestbench } from "../testbench/scaffold";
import { CHECKS, STRUCTURAL_TESTS, testsNamed } from "./checks";
import { saveAlarm } from "./evidence";
import { existingTestFiles, judgeExistingTest } from "./existing-tests";
import { subjectOf } from "./subject";
import type { Alarm, Judgement } from "./verdicts";

type CheckResult = {
  name: string;
  title: string;
  status: "passed" | "failed" | "not-applicable";
  detail: string;
};

export type StructuralResult = {
  checks: CheckResult[];
  findings: Finding[];
  /** A structural test whose failure is only a note counts as neither. */
  tests: { passed: number; failed: number };
  /** How each of the tests that were already in {OUT} ended. */
  ownTests?: TestResult[];
  coverage?: CodeCoverage;
  notes: string[];
  /** False if the simulation stopped early, showed nothing or could not run some tests, so that no findings is not "clean". */
  finished: boolean;
};

type Judged = { test: TestResult; judgement: Judgement };

/** Runs the checks that need neither a model nor a specification, and saves their findings. */
export async function runStructural(
  run: RunContext,
  design: Design,
  { existingTests = true }: { existingTests?: boolean } = {},
): Promise<StructuralResult> {
  await writeTestbench(run, design);
  const ownFiles = existingTests ? await existingTestFiles(run, design) : [];
  const show = stepList(run, ownFiles.length > 0);
  const checks = [lintResult(design)];
  run.stream.put("structural.protocols", { type: "text", text: describeProtocols(design) });

  show(checks, "build");
  await buildSimulation(run, design);
  checks.push({
    name: "build",
    title: STEP_TITLES.build,
    status: "passed",
    detail: `${counted(design.files.length, "file")}.`,
  });

  show(checks, "stimulus");
  const subject = await subjectOf(run, design);
  const result = await runPytest(run, design, { tests: [STRUCTURAL_TESTS, ...ownFiles] });
  const [stimulus] = testsNamed(result.tests, ["test_stimulus"]).filter(isStructural);
  if (!stimulus) throw new UserError(`The structural checks could not run.\n${result.errors.join("\n")}`);
  checks.push(stimulusResult(stimulus, result.coverage));

  const judged: Judged[] = [];
  for (const check of CHECKS) {
    const structural = result.tests.filter(isStructural);
    const tests = testsNamed(structural, Object.keys(check.tests));
    const own = Object.entries(check.tests).flatMap(([name, judge]) =>
      testsNamed(structural, [name]).flatMap((test) =>
        test.failure ? [{ test, judgement: judge(subject, test.failure) }] : [],
      ),
    );
    judged.push(...own);
    const { name, title } = check;
    const summary = tests.length === 0 ? notApplicable(check.whenNone) : tally(tests, own, check.unit);
    checks.push({ name, title, ...summary });
  }
  if (ownFiles.length > 0) {
    const tests = result.tests.filter((test) => !isStructural(test) && test.status !== "skipped");
    const own = tests
      .filter(({ failure }) => failure)
      .map((test) => ({ test, judgement: judgeExistingTest(subject, test) }));
    judged.push(...own);
    checks.push({ name: "tests", title: STEP_TITLES.tests, ...tally(tests, own, "tests") });
  }

  show(checks);
  const alarms = judged.filter(({ judgement }) => judgement.verdict !== "note");
  const nothingToCheck = result.tests.every((test) => test === stimulus || test.status === "skipped");
  return {
    checks,
    findings: await replayAndSave(run, design, judged),
    tests: { passed: result.tests.filter(({ status }) => status === "passed").length, failed: alarms.length },
    ownTests: result.tests.filter((test) => !isStructural(test)),
    coverage: result.coverage,
    notes: [...notesFrom(judged), ...result.errors, ...(nothingToCheck ? [NOTHING_TO_CHECK] : [])],
    finished: !stimulus.failure && result.errors.length === 0 && !nothingToCheck,
  };
}

const NOTHING_TO_CHECK = "The design has no output and no assertion, so there was nothing to check.";

const STEP_TITLES = {
  lint: "Elaborate and lint",
  build: "Build the simulation",
  stimulus: "Drive random stimulus",
  tests: "The tests already there pass",
};

/** Returns a function that shows the steps as a todo list. */
function stepList(run: RunContext, hasOwnTests: boolean) {
  const { tests, ...first } = STEP_TITLES;
  const steps = [
    ...Object.entries(first),
    ...CHECKS.map(({ name, title }) => [name, title] as const),
    ...(hasOwnTests ? [["tests", tests] as const] : []),
  ];
  const statuses: Record<CheckResult["status"], Status> = {
    passed: "completed",
    failed: "failed",
    "not-applicable": "skipped",
  };
  return (done: CheckResult[], current?: string) => {
    const items = steps.map(([id, content]) => {
      const result = done.find(({ name }) => name === id);
      const status: Status = result ? statuses[result.status] : id === current ? "in_progress" : "pending";
      return { id, content, status };
    });
    const verdicts = done.map(({ name, status, detail }) => stageVerdict(name, status !== "failed", detail));
    const view = { kind: "stages", title: "Structural checks", verdicts } as const;
    run.stream.put("structural.steps", { type: "todo", items, view });
  };
}

function isStructural({ id }: TestResult): boolean {
  return id.startsWith(`${STRUCTURAL_TESTS}::`);
}

function lintResult({ lint }: Design): CheckResult {
  const codes = [...new Set(lint.map(({ code }) => code))].join(", ");
  const detail = lint.length > 0 ? `${counted(lint.length, "warning")}: ${codes}.` : "No warnings.";
  return { name: "lint", title: STEP_TITLES.lint, status: "passed", detail };
}

function stimulusResult({ failure }: TestResult, coverage: CodeCoverage | undefined): CheckResult {
  const step = { name: "stimulus", title: STEP_TITLES.stimulus };
  if (failure?.kind === "check") return { ...step, status: "failed", detail: failure.message };
  if (failure) return { ...step, status: "failed", detail: `It stopped early. ${failure.message}` };
  if (!coverage) return { ...step, status: "passed", detail: "It ran to its end. Coverage was not measured." };
  const { lines, toggles } = coverage;
  const detail = `Reached ${lines.covered} of ${lines.total} lines and ${toggles.covered} of ${toggles.total} toggles.`;
  return { ...step, status: "passed", detail };
}

function notApplicable(detail: string): Pick<CheckResult, "status" | "detail"> {
  return { status: "not-applicable", detail };
}

function tally(tests: TestResult[], judged: Judged[], unit: string): Pick<CheckResult, "status" | "detail"> {
  const noted = judged.filter(({ judgement }) => judgement.verdict === "note").length;
  const passed = `${tests.length - judged.length} of ${tests.length} ${unit} passed`;
  return {
    status: judged.length > noted ? "failed" : "passed",
    detail: noted > 0 ? `${passed}; ${noted} explained in the notes.` : `${passed}.`,
  };
}

function notesFrom(judged: Judged[]): string[] {
  const subjects = new Map<string, string[]>();
  for (const { judgement } of judged) {
    if (judgement.verdict !== "note") continue;
    subjects.set(judgement.heading, [...(subjects.get(judgement.heading) ?? []), judgement.subject]);
  }
  return [...subjects].map(([heading, names]) => `${heading}: ${names.join(", ")}.`);
}

/** Runs each alarm's test again, in new processes and with tracing. One that does not fail again is not confirmed. */
async function replayAndSave(run: RunContext, design: Design, judged: Judged[]): Promise<Finding[]> {
  const distinct = new Map<string, { test: TestResult; alarm: Alarm }>();
  for (const { test, judgement: alarm } of judged) {
    if (alarm.verdict === "note") continue;
    const key = `${alarm.kind} ${alarm.identity}`;
    const earlier = distinct.get(key)?.alarm;
    if (!earlier || (earlier.verdict !== "confirmed" && alarm.verdict === "confirmed"))
      distinct.set(key, { test, alarm });
  }
  if (distinct.size === 0) return [];

  const progress = (current: number) =>
    run.stream.put("structural.replay", {
      type: "progress",
      message: "Replaying failures",
      current,
      total: distinct.size,
    });
  progress(0);
  const tests = [...distinct.values()].map(({ test }) => test.id);
  const replay = await runPytest(run, design, { tests, waveform: true });
  progress(distinct.size);

  const findings: Finding[] = [];
  for (const { test, alarm } of distinct.values()) {
    const again = replay.tests.find(({ id, failure }) => id === test.id && failure?.timeNs === test.failure?.timeNs);
    const notRepeated = { verdict: "unconfirmed", reason: "It did not fail in the same way on a second run." } as const;
    findings.push(await saveAlarm(run, design, again?.failure ? alarm : { ...alarm, ...notRepeated }, again ?? test));
  }
  return findings.sort((a, b) => a.verdict.localeCompare(b.verdict));
}
