import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { runVerify } from "../../src/verify/run";
import { tempCopy } from "../support/temp-workspace";
import { testModel, testRun } from "../support/test-run";
import { resultsIn } from "./flow-fixtures";
import { TOKEN_BUCKET_SCRIPT } from "./token-bucket-script";

describe("the default flow", () => {
  it("goes through ten stages and proves the example's bug, which then needs no model", async () => {
    const root = tempCopy("examples/token-bucket");
    const read = (file: string) => readFileSync(path.join(root, file), "utf8");
    const model = await testModel(TOKEN_BUCKET_SCRIPT);
    const run = testRun(root, { model });

    const result = await runVerify(run, { source: "token_bucket.sv" });

    expect(result).toMatchObject({
      outcome: "bug",
      scope: "functional",
      tests: { passed: 2, failed: 2 },
      resumable: false,
    });
    expect(result.reason).toBeUndefined();
    expect(result.stages.map(({ status }) => status)).toEqual(Array(10).fill("completed"));
    expect(result.findings).toMatchObject([{ verdict: "confirmed", file: "token_bucket.sv", line: 21 }]);
    const dir = result.findings[0]?.dir;
    expect(JSON.parse(read(`${dir}/finding.json`)).evidence).toMatchObject({
      test: "test_directed.py::test_earn_while_full",
      seed: 1,
      signal: "level",
      expected: "10",
      actual: "9",
      timeNs: expect.any(Number),
    });
    expect(read(`${dir}/waveform.vcd`)).toContain("$enddefinitions");

    const sent = model.requests.map((request) => JSON.stringify(request));
    expect(sent[0]).toContain("Stage 1/10");
    expect(sent[0]).not.toMatch(/reference_model|coverage_closure|Stage 2/);
    expect(resultsIn(model, 1).at(-1)).toContain("Stage 2/10: interface");
    expect(resultsIn(model, 7)[1]).toMatch(
      /^PASSED test_directed.py::test_spend_and_drain\n.*\nCheckpoints hit: 3 of 4\.\n.*not hit: FG-BUCKET\/FC-EARN/,
    );
    expect(resultsIn(model, 7).at(-1)).toContain("level is 9");
    // The main conversation has read the RTL; the reference model's has not.
    expect(sent.slice(3, 6).map((text) => text.includes("assign earned"))).toEqual([true, false, true]);
    expect(sent[4]).toContain("After reset the bucket is full.");

    const report = read(result.report ?? "");
    expect(report).toContain("The specification is `README.md`.");
    expect(report).toContain("Test strength was not measured");
    expect(report).toContain("\\<b\\>spending");
    expect(report).toContain("Checkpoints: 4 of 4");
    expect(run.parts().flatMap((part) => part.view?.kind ?? [])).toEqual(["finding", "outcome"]);

    const again = await runVerify(testRun(root), { source: "token_bucket.sv" });
    expect(again).toMatchObject({ outcome: "bug", scope: "structural", findings: result.findings });
  });

  it("runs the structural checks where there is no model, and says what that leaves open", async () => {
    const root = tempCopy("examples/stream-stage");

    const result = await runVerify(testRun(root), { source: "stream_stage.sv" });

    expect(result).toMatchObject({ outcome: "bug", scope: "structural", resumable: false });
    expect(result.coverage?.lines.covered).toBeGreaterThan(0);
    expect(existsSync(path.join(root, result.findings[0]?.dir ?? "", "finding.json"))).toBe(true);
    expect(readFileSync(path.join(root, result.report ?? ""), "utf8")).toContain("not checked against a specification");
  });
});
