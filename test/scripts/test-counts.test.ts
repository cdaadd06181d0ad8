import { expect, test } from "vitest";
import { countTests } from "../../scripts/test-counts.mjs";

function file(status: string, ...tests: string[]) {
  return { name: "a.test.ts", status, assertionResults: tests.map((test) => ({ fullName: "works", status: test })) };
}

test.each([
  ["passing tests", [file("passed", "passed", "passed")], true, 2, 0],
  ["a failed test, once", [file("failed", "passed", "failed")], false, 1, 1],
  ["skipped and unwritten tests as failed", [file("passed", "passed", "skipped", "todo", "pending")], true, 1, 3],
  ["a file that could not be loaded", [file("passed", "passed"), file("failed")], false, 1, 1],
  ["a failed hook after passing tests", [file("failed", "passed")], false, 1, 1],
  ["an unhandled error", [file("passed", "passed")], false, 1, 1],
  ["a project with no tests as failed", [], true, 0, 1],
  ["a crash before any report", undefined, false, 0, 1],
])("counts %s", (_name, testResults, exitedCleanly, passed, failed) => {
  const tally = countTests("quick", testResults && { testResults }, exitedCleanly);
  expect([tally.passed, tally.failures.length]).toEqual([passed, failed]);
});
