import { readdir } from "node:fs/promises";
import { posix } from "node:path";
import type { RunContext } from "../../run/context";
import type { Design } from "../design/design";
import { linesDriving } from "../design/suspects";
import { TEST_FILE } from "../files/find";
import type { TestResult } from "../simulators/results";
import type { Subject } from "./subject";
import type { Alarm } from "./verdicts";

/** The test files that are already in {OUT}, relative to it. */
export async function existingTestFiles(run: RunContext, design: Design): Promise<string[]> {
  const entries = await readdir(run.workspace.absolute(design.outDir), { recursive: true });
  return entries.filter((entry) => TEST_FILE.test(posix.basename(entry)) && !/(^|\/)\./.test(entry)).sort();
}

/** A failing test shows that it and the design disagree, but not which of them is wrong. */
export function judgeExistingTest({ design, netlist }: Subject, test: TestResult): Alarm {
  const port = design.ports.find(({ pythonName }) => pythonName === test.failure?.signal);
  const signal = port && netlist.ports.get(port.name);
  const inTest = test.failure?.at ?? { file: posix.join(design.outDir, test.id.split("::")[0] ?? ""), line: 1 };
  return {
    verdict: "unconfirmed",
    kind: "test-failure",
    identity: test.id,
    message: `${test.id} fails: ${test.failure?.message.split("\n")[0]}`,
    reason: "This assumes that the test is right, which was not checked against a specification.",
    suspects: [...(signal ? linesDriving([signal]) : []), inTest],
  };
}
