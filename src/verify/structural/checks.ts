import type { TestFailure, TestResult } from "../simulators/results";
import { judgeAssertion } from "./assertion-verdict";
import { judgePowerUp } from "./power-up-verdict";
import { judgeBusyReset } from "./reset-verdict";
import { judgeStall } from "./stall-verdict";
import type { Subject } from "./subject";
import type { Judgement } from "./verdicts";

export const STRUCTURAL_TESTS = "bench/structural.py";

type Judge = (subject: Subject, failure: TestFailure) => Judgement;

/** A group of tests in bench/structural.py, and how its failures are judged. */
export type Check = {
  name: string;
  title: string;
  /** Each test function, with what judges its failures. */
  tests: Record<string, Judge>;
  /** What one test covers, in the plural. */
  unit: string;
  /** Why the check may not apply. */
  whenNone: string;
};

export const CHECKS: Check[] = [
  {
    name: "power-up",
    title: "Outputs are known after reset",
    tests: { test_power_up: judgePowerUp, test_busy_reset: judgeBusyReset },
    unit: "checks on outputs",
    whenNone: "The design has no outputs.",
  },
  {
    name: "handshakes",
    title: "Valid and data hold while stalled",
    tests: { test_valid_held: judgeStall, test_data_held: judgeStall },
    unit: "hold rules",
    whenNone: "No valid/ready output was found, or none was ever stalled.",
  },
  {
    name: "assertions",
    title: "The design's assertions hold",
    tests: { test_assertion: judgeAssertion },
    unit: "assertions and case checks",
    whenNone: "No assertion is active in this build.",
  },
];

/** The tests that ran, out of those with one of these function names. */
export function testsNamed(results: TestResult[], names: string[]): TestResult[] {
  const functionOf = (id: string) => /::(\w+)/.exec(id)?.[1] ?? "";
  return results.filter(({ id, status }) => status !== "skipped" && names.includes(functionOf(id)));
}
