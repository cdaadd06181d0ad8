import { UserError } from "../../protocol/errors";
import { escapeMarkdown } from "../../protocol/markdown";
import type { RtlTestReport, RtlTestRequest } from "../../protocol/overview";
import type { Status } from "../../protocol/parts";
import type { VerifyRequest } from "../../protocol/verify";
import type { RunContext } from "../../run/context";
import { listResults } from "../../run/results";
import type { Design } from "../design/design";
import { loadDesign } from "../design/load";
import { runNamedTests } from "../evidence/selection";
import { loadAsBuilt } from "../replay";
import { writeTestbench } from "../testbench/scaffold";
import { builtTop } from "./find-tests";
import { saveModuleResult, verdictsOf } from "./last-result";

/** As the last verification named it. A fresh clone has no record of one, but its testbench says how it was built. */
async function designOf(run: RunContext, out: string, verified: VerifyRequest | undefined): Promise<Design> {
  if (verified) {
    const { source, top, params, simulator } = verified;
    return loadDesign(run, { path: source, top, params, simulator, out });
  }
  const top = await builtTop(run.workspace, out);
  if (top === undefined) throw new UserError(`${out} has no testbench. Verify the module, which writes one.`);
  return loadAsBuilt(run, { out, top });
}

/** Runs some of a module's tests on the design as it is now. It makes no finding, and calls no model. */
export async function runRtlTests(
  run: RunContext,
  { out, tests: names }: RtlTestRequest,
  verified: VerifyRequest | undefined,
): Promise<RtlTestReport> {
  const show = (...statuses: Status[]) => {
    const steps = ["Elaborate the design", "Build and run the tests"];
    const items = steps.map((content, index) => ({ id: content, content, status: statuses[index] ?? "pending" }));
    run.stream.put("steps", { type: "todo", items });
  };
  show("in_progress");
  const design = await designOf(run, out, verified);
  await writeTestbench(run, design);
  show("completed", "in_progress");
  const { tests, errors, coverage } = await runNamedTests({ run, design }, names, undefined);

  const failures = tests.flatMap(({ id, failure }) => (failure ? `${id}: ${failure.message.split("\n", 1)[0]}` : []));
  const problems = [...failures, ...errors];
  const passed = tests.filter(({ status }) => status === "passed").length;
  const outcome = problems.length === 0 && passed > 0 ? "clean" : "inconclusive";
  show("completed", problems.length === 0 ? "completed" : "failed");
  const list = problems.map((problem) => `\n- ${escapeMarkdown(problem)}`).join("");
  run.stream.say(`**${passed} passed, ${failures.length} failed.**\n${list}`, { kind: "notice" });

  const verdicts = verdictsOf(tests);
  const earlier = (await listResults(run.workspace)).find((result) => result.kind === "tests" && result.out === out);
  const kept = (earlier?.verdicts ?? []).filter(({ id }) => !verdicts.some((verdict) => verdict.id === id));
  const facts = { kind: "tests" as const, findings: [], lines: coverage?.lines, verdicts: [...kept, ...verdicts] };
  return { verdicts, errors, resultId: await saveModuleResult(run, design, { ...facts, outcome }, coverage) };
}
