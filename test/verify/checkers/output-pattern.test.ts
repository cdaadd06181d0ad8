import { expect, it } from "vitest";
import { patternOccurs } from "../../../src/verify/checkers/output-pattern";

it.each([
  ["[PASS]", "[FAIL] test_a", false],
  ["[PASS]", "x [PASS] test_a", true],
  ["^[OK] \\d+", "built\n[OK] 12", true],
  ["[ERROR]", "RESULT: OK", false],
  ["[Ee]rror", "an Error", true],
  ["mode [abc]+$", "mode cab", true],
  ["(?i)error", "ERROR 1", true],
  ["error", "ERROR 1", false],
  ["*ERROR*", "an ERROR here", true],
  ["0 errors (clean)", "0 errors (clean)", true],
])("the pattern %s in %j is %s", (pattern, output, expected) => {
  expect(patternOccurs(pattern, output)).toBe(expected);
});
