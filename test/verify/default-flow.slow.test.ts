import { cpSync, existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { execa } from "execa";
import { describe, expect, it } from "vitest";
import { findSimulation } from "../../src/process/toolchain/simulation";
import { replayVerifyFinding } from "../../src/verify/replay";
import { runVerify } from "../../src/verify/run";
import { tempCopy, tempFolder } from "../support/temp-workspace";
import { testModel, testRun } from "../support/test-run";
import { filesIn, resultsIn } from "./flow-fixtures";
import { OUT, TOKEN_BUCKET_SCRIPT } from "./token-bucket-script";

describe("the default flow", () => {
  it("goes through ten stages and proves the example's bug, whose fix then needs no request", async () => {
    const root = tempCopy("examples/token-bucket");
    const { read, edit } = filesIn(root);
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
    const dir = result.findings[0]?.dir ?? "";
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
    expect(resultsIn(model, 9).at(-1)).toMatch(/^Stage 8\/10 is complete[\s\S]*Stage 10\/10/);
    expect(sent[0]).not.toMatch(/reference_model|coverage_closure|Stage 2/);
    expect(resultsIn(model, 1).at(-1)).toContain("Stage 2/10: interface");
    expect(resultsIn(model, 7)[1]).toMatch(
      /^PASSED test_directed.py::test_spend_and_drain\n.*\nCheckpoints hit: 3 of 4\.\n.*not hit: FG-BUCKET\/FC-EARN/,
    );
    expect(resultsIn(model, 7).at(-1)).toMatch(
      /level is 9 at \d+ ns, expected 10[\s\S]*\ntick +1 .*\n[\s\S]*\ncost +3 .*\n[\s\S]*\nlevel +12 +9\n[\s\S]*token_bucket.sv:21: /,
    );
    // The main conversation has read the RTL; the reference model's has not.
    expect(sent.slice(3, 6).map((text) => text.includes("assign earned"))).toEqual([true, false, true]);
    expect(sent[4]).toContain("After reset the bucket is full.");

    const report = read(result.report ?? "");
    expect(report).toContain("The specification is `README.md`.");
    expect(report).toMatch(/drain.* overrides .* \| passed \| CK-DRAIN \| test_directed.py::test_spend_and_drain/);
    expect(report).toMatch(/is at least .* \| passed \| CK-GRANT \|/);
    expect(report).toMatch(/At each clock edge.* \| broken \| CK-WHILE-FULL-AND-SPENDING \|/);
    expect(report).toContain("| After reset the bucket is full. | not covered |");
    expect(report).toMatch(/\nlevel +\|12 .*\|9 +<- fails\n/);
    expect(report).toContain(`faultline replay ${dir}`);
    expect(report).toContain("the gate waits until the bugs above are fixed");
    expect(report.match(/^```diff$/gm)).toHaveLength(result.mutation?.survivors.length ?? -1);
    expect(read(result.page ?? "")).toMatch(/&lt;b&gt;spending[\s\S]*<svg[\s\S]*class="failing"/);
    expect(report).toContain("\\<b\\>spending");
    expect(report).toContain("Checkpoints: 4 of 4");
    expect(run.parts().flatMap((part) => part.view?.kind ?? [])).toEqual(["stages", "stages", "finding", "outcome"]);

    const again = await runVerify(testRun(root), { source: "token_bucket.sv" });
    expect(again).toMatchObject({ outcome: "bug", scope: "structural", findings: result.findings });
    expect(await replayVerifyFinding(testRun(root), dir)).toMatchObject({ status: "reproduces" });

    edit("token_bucket.sv", "tick && !full", "tick && (!full || spent != 0)");
    const idle = await testModel([]);
    const fixed = await runVerify(testRun(root, { model: idle }), { source: "token_bucket.sv" });

    expect(idle.requests).toEqual([]);
    expect(fixed).toMatchObject({ outcome: "clean", tests: { passed: 4, failed: 0 }, findings: [] });
    expect(fixed.mutation?.killed).toBeGreaterThanOrEqual(0.85 * (fixed.mutation?.total ?? Number.NaN));
    expect(read(`${OUT}/bugs.md`)).toContain("Status: closed");
    expect(read(`${OUT}/summary.md`)).toMatch(/^> Since this was written: .*token-lost/);
    expect(read(fixed.report ?? "")).toMatch(/## Closed bugs[\s\S]*token-lost/);
    expect(read(again.report ?? "")).toMatch(/^# Out of date/);
    expect(await replayVerifyFinding(testRun(root), dir)).toMatchObject({ status: "fixed" });

    // Elsewhere, with nothing of Faultline's but the tests.
    const copy = tempFolder({ "token_bucket.sv": read("token_bucket.sv") });
    cpSync(path.join(root, OUT), path.join(copy, OUT), { recursive: true });
    const { python, env } = await findSimulation();
    const plain = await execa(python, ["-m", "pytest", "-q", OUT], { cwd: copy, env });
    expect(plain.stdout).toContain("4 passed");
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
