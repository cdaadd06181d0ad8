import { expect, test } from "vitest";
import { statementName } from "../../../src/verify/design/rtl-text";

const CHECK = "assert property (@(posedge clk)\n  a |-> b);";

test.each([
  ["lines above it", `wire w;\n/* one;\ntwo */\n${CHECK}`, 4, true],
  ["another layout and a comment", "assert property ( @(posedge clk) a |-> /* ; */ b ); // why", 1, true],
  ["another condition on its second line", CHECK.replace("a |->", "c |->"), 1, false],
  ["its twin above it", `${CHECK}\n${CHECK}`, 3, false],
])("whether a statement keeps its name with %s", (_name, text, line, isSame) => {
  expect(statementName(text, line) === statementName(CHECK, 1)).toBe(isSame);
});

test("a macro's name ends with its call", () => {
  const call = "`ASSERT(Fits, n < 9)\n";
  expect(statementName(`${call}assign a = b;`, 1)).toBe(statementName(`${call}assign c = d;`, 1));
});
