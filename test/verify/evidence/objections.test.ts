import { expect, it } from "vitest";
import { doubtAbout } from "../../../src/verify/evidence/objections";

it.each([
  ["Reset clears the count.", true],
  ["The reset is asynchronous and active low.", false],
  ["out_valid is low during reset.", false],
])("a mismatch as a reset begins, held against %j, is in doubt: %s", (quote, doubted) => {
  const failure = { kind: "check", message: "", evidence: { reset_begins: true } } as const;
  expect(doubtAbout({ simulated: true, failure }, quote) !== undefined).toBe(doubted);
});
