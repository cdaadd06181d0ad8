import { expect, it } from "vitest";
import { listStatements } from "../../src/verify/statements";

it("shortens a long statement between its words", () => {
  const text = `The ${"receiver ".repeat(20)}waits.`;
  expect(listStatements({ source: "file", label: "spec.md", text })).toMatch(/^S-\w{5} The( receiver){10} …$/);
});
