import type { Design } from "../design/design";
import type { TestResult } from "../simulators/results";

const SHOWN_IN_FULL = 3;
const MAX_MESSAGE = 1200;

/** Failing tests for the agent: the first few with the ports around the failure, the rest in a line each. */
export function describeFailures(failed: TestResult[], design: Design): string {
  const described = failed.map((test, index) => {
    const { message = "", at, timeNs, recentCycles } = test.failure ?? {};
    const facts = [`seed ${test.seed}`, timeNs !== undefined && `${timeNs} ns`, at && `${at.file}:${at.line}`];
    const heading = `FAILED ${test.id} (${facts.filter(Boolean).join(", ")})`;
    if (index >= SHOWN_IN_FULL) return `${heading}: ${message.split("\n", 1)[0]?.slice(0, 200)}`;
    const hits = Object.keys(test.checkpoints);
    return [
      heading,
      message.slice(0, MAX_MESSAGE),
      recentCycles,
      hits.length > 0 && hits.length <= 8 && `It hit: ${hits.join(", ")}`,
    ]
      .filter(Boolean)
      .join("\n");
  });
  return [...described, `The top module is in ${design.file}.`].join("\n\n");
}
