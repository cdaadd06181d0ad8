/** @typedef {{ passed: number, failures: string[] }} Tally */

/**
 * The part of Vitest's JSON report that is counted.
 * @typedef {object} VitestReport
 * @property {{ name: string, status: string, assertionResults: TestResult[] }[]} testResults
 */

/** @typedef {{ fullName: string, status: string }} TestResult */

/**
 * Counts a Vitest run. Whatever did not pass has failed: a skipped test, a file that crashed or
 * holds no test, and a run that ended badly with no test to blame.
 * @param {string} project
 * @param {VitestReport | undefined} report
 * @param {boolean} exitedCleanly
 * @returns {Tally}
 */
export function countTests(project, report, exitedCleanly) {
  /** @type {Tally} */
  const tally = { passed: 0, failures: [] };
  for (const file of report?.testResults ?? []) {
    const others = file.assertionResults.filter((test) => test.status !== "passed");
    tally.passed += file.assertionResults.length - others.length;
    tally.failures.push(...others.map((test) => `${file.name}: ${test.fullName} (${test.status})`));
    if (others.length === 0 && (file.status !== "passed" || file.assertionResults.length === 0)) {
      tally.failures.push(`${file.name}: the file failed outside its tests`);
    }
  }
  if (tally.failures.length === 0 && !exitedCleanly) {
    tally.failures.push(`${project} tests: Vitest ended with an error`);
  } else if (tally.failures.length === 0 && tally.passed === 0) {
    tally.failures.push(`${project} tests: none ran`);
  }
  return tally;
}
