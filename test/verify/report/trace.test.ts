import { describe, expect, it } from "vitest";
import { traceStatements } from "../../../src/verify/report/trace";
import { idOf, statementsOf } from "../../../src/verify/statements";
import { parseTags } from "../../../src/verify/tags/tree";

const inFile = (text: string) => statementsOf({ source: "file", label: "spec", text });

describe("statementsOf", () => {
  it.each([
    ["# Title\n\nOne, e.g. This. `two` wraps\nhere!", ["One, e.g. This.", "`two` wraps here!"]],
    ["1. An item. Of two sentences.\n   - Nested", ["An item. Of two sentences.", "Nested"]],
    ["| Port | Meaning |\n|---|---|\n| a | Input |\n\n---", ["a | Input"]],
    ["```\ny = a + b\n```", ["y = a + b"]],
    ["复位后为零。满时不再增加。", ["复位后为零。", "满时不再增加。"]],
  ])("splits %j", (text, expected) => {
    expect(inFile(text).map((statement) => statement.text)).toEqual(expected);
  });

  it("reads comments without their marks", () => {
    const text = "// It counts\n//     up.\n/* It stops\n * at three. */";
    expect(statementsOf({ source: "comments", label: "", text }).map((each) => each.text)).toEqual([
      "It counts up.",
      "It stops at three.",
    ]);
  });
});

describe("traceStatements", () => {
  it("calls a statement passed only if a passing test hit each of its checkpoints", () => {
    const statements = inFile(
      "- Whole function.\n- It stops at three for good.\n- Half.\n- Failing.\n- Nobody.\n- It never goes down.",
    );
    const { groups } = parseTags(
      `<FG-A> <FC-B> ${idOf("Whole function.")} <CK-HIT> "stops at three for good" ${idOf("Half.")}
       <FC-C> <CK-MISSED> ${idOf("Half.")} <CK-FAILING> ${idOf("Failing.")}`,
      { leaf: "CK" },
    );
    const traces = traceStatements(
      statements,
      groups,
      [
        { id: "good", status: "passed", checkpoints: { "FG-A/FC-B/CK-HIT": 1 } },
        { id: "bad", status: "failed", checkpoints: { "FG-A/FC-C/CK-FAILING": 1 } },
      ],
      [{ quote: "it never goes down", checkpoint: "FG-A/FC-C/CK-FAILING" }],
    );
    expect(traces.map(({ result, tests }) => `${result}: ${tests}`)).toEqual([
      "passed: good",
      "passed: good",
      "not reached: good",
      "not judged: bad",
      "not covered: ",
      "broken: bad",
    ]);
  });
});
