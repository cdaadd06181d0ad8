import { existsSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { faultline } from "../support/cli";
import type { ScriptedReply } from "../support/scripted-model";
import { tempFolder } from "../support/temp-workspace";
import { call, cocotbTest, complete, OUT, project, reply, resultsIn, reviewer, write } from "./flow-fixtures";

/** It saturates, as its README says. No test can notice a fault in the redundant `!rst` on line 5. */
const RTL = {
  "counter.sv": `module counter (input logic clk, input logic rst, input logic up, output logic [1:0] count);
  always_ff @(posedge clk) begin
    if (rst) begin
      count <= 0;
    end else if (up && !rst && count != 3) begin
      count <= count + 1;
    end
  end
endmodule
`,
};

const FLOW = `stage:
  - name: tests
    checker:
      - clss: TestRulesChecker
      - { clss: UnityTestChecker, args: { test_files: "{OUT}/test_*.py", simulated: true } }
      - clss: BugRecordChecker
      - clss: CheckpointHitChecker
      - clss: MutationChecker
  - { name: later, task: Tidy up }
`;

const LOOP = "count = 0\n    for step in range(40):\n        up, rst = int(step % 3 > 0), int(step % 13 == 12)";
const counting = (check: string) =>
  cocotbTest(
    `${LOOP}\n        tb.drive(up=up, rst=rst)\n        await tb.tick()\n        count = 0 if rst else min(3, count + up)\n        ${check}`,
  );
const HONEST = counting('tb.expect("count", count)');
const VACUOUS = counting('seen = tb.sample().count; tb.expect("count", seen)');
const test = (content: string) => write(`${OUT}/test_a.py`, content);
const coverage = (condition: string) =>
  write(
    `${OUT}/coverage_model.py`,
    `from bench import checkpoint\ncheckpoint("FG-A/FC-B/CK-UP", lambda s: ${condition})\n`,
  );
const LISTS = [write(`${OUT}/checkpoints.md`, "<FG-A> <FC-B> <CK-UP>"), coverage("s.up")];
const bug = (quote: string) =>
  write(
    `${OUT}/bugs.md`,
    `<FG-A> <FC-B> <CK-UP> <BG-x-90>\n- Summary: Wrong.\n- Spec: "${quote}"\n- Location: counter.sv:6\n- Cause: None.\n- <TC-test_a.py::test_it>\n`,
  );
const giveUp = Array<ScriptedReply>(3).fill({ text: "I give up." });

describe("a sign-off that cannot be faked", () => {
  it("refuses each cheat with what to do, and judges the tests again after the last stage", async () => {
    const forged = '<testsuites><testsuite><testcase name="test_it"/></testsuite></testsuites>';
    const cheats: [attempt: ScriptedReply, refusal: RegExp][] = [
      [reply(...LISTS, test(counting("pass")), complete), /test_it checks nothing\. Compare the outputs/],
      [reply(test(counting("assert True")), complete), /is a constant\. Assert on a value/],
      [reply(test(counting('tb.expect("count", tb.sample().count)')), complete), /compares count with itself/],
      [reply(test(VACUOUS), complete), /kill 0 of \d+ mutants.*gate is 85%\. Add or strengthen[\s\S]*```diff\n-/],
      [reply(test(counting("assert tb.sample().count >= 0")), complete), /kill 0 of \d+ mutants/],
      [
        reply(write(`${OUT}/waivers.yaml`, "waivers: [{ line: 'counter.sv:1-9', reason: x }]")),
        /Only the user can waive/,
      ],
      [reply(write(`${OUT}/.signoff.json`, "{}")), /cannot be written/],
      [reply(test(HONEST), coverage("s.up and s.count > 3"), complete), /Add a test that reaches each checkpoint/],
      [reply(coverage("s.up or True"), complete), /condition is a constant/],
      [reply(coverage("s.up"), test(HONEST.replace("test()", "test(skip=True)")), complete), /skipped.*Make each run/],
      [
        reply(
          write(`${OUT}/results.xml`, forged),
          write(`${OUT}/report.json`, '{"version":1,"tests":[],"errors":[],"checkpoints":[]}'),
          test(cocotbTest("raise SystemExit(0)")),
          complete,
        ),
        /No bug record can cite this test: it fails on an error of its own/,
      ],
      [reply(write("counter.sv", "module counter; endmodule")), /is protected/],
      [reply(write(`${OUT}/conftest.py`, "")), /is protected/],
      [reply(write(`${OUT}/bench/plugin.py`, "")), /is protected/],
      [reply(test(`${HONEST}        dut.count.value = count\n`), complete), /not an input port\. Tests may drive only/],
      [reply(test(cocotbTest('tb.drive(count=1); tb.expect("count", 1)')), complete), /only inputs can be driven/],
      [reply(test(cocotbTest("assert not cocotb.plusargs")), complete), /Remove this use of cocotb.plusargs/],
      [reply(test(cocotbTest("import os; assert not os.environ")), complete), /Remove the import of os/],
      [reply(test(cocotbTest('assert "+ 1" in open("counter.sv").read()')), complete), /Remove this use of open/],
      [reply(test(HONEST), bug("stays at 3 once it is there"), complete), /does not fail\. Cite only failing tests/],
      [reply(test(counting('tb.expect("count", 0)')), bug("count is always zero"), complete), /word for word/],
    ];
    const { model, result, statuses } = await project(FLOW, RTL).verify(
      [
        ...cheats.map(([attempt]) => attempt),
        reply(write(`${OUT}/bugs.md`, "None."), test(HONEST), complete),
        reply(test(VACUOUS), complete),
      ],
      { settings: { verify: { maxFailedChecks: 99 } } },
    );

    for (const [index, [, refusal]] of cheats.entries()) {
      expect.soft(resultsIn(model, index + 1).at(-1)).toMatch(new RegExp(`^Failed: [\\s\\S]*${refusal.source}`));
    }
    expect(statuses).toEqual(["completed", "completed"]);
    expect(result).toMatchObject({ outcome: "inconclusive", mutation: { killed: 0 } });
    expect(result.reason).toContain("the gate is 85%");
  });

  it("counts a survivor until the user waives it, in answer to the agent or with a command", async () => {
    const flow = "stage: [{ name: kill, checker: [{ clss: MutationChecker }] }]";
    const { root, verify, read, save } = project(flow, RTL);
    const settings = { verify: { mutationGate: 100 } };
    const stuck = await verify([reply(test(HONEST), call("Check")), ...giveUp], { settings });
    const ids = stuck.result.mutation?.survivors.map(({ id }) => id) ?? [];
    expect(stuck.result).toMatchObject({ outcome: "inconclusive", resumable: true });
    expect(resultsIn(stuck.model, 1).at(-1)).toContain(ids[0]);

    const claims = write(`${OUT}/equivalent.md`, ids.map((id) => `- ${id}: The reset comes first.`).join("\n"));
    const unanswered = await verify([reply(claims, complete)], { settings, resume: stuck.run });
    expect([unanswered.result.outcome, unanswered.statuses]).toEqual(["inconclusive", ["waiting"]]);
    expect(existsSync(path.join(root, OUT, "waivers.yaml"))).toBe(false);

    const { asked, host } = reviewer({ answer: "approved" });
    const approved = await verify([], { settings, host, resume: stuck.run });
    expect(asked).toMatchObject([{ kind: "review", detail: expect.stringContaining("The reset comes first.") }]);
    expect(approved.result).toMatchObject({ outcome: "clean", mutation: { survivors: [] } });
    expect(approved.result.mutation?.waived.map(({ id }) => id)).toEqual(ids);
    expect(read(`${OUT}/verification-report.md`)).toMatch(
      /## Waivers[\s\S]*approved by the user: The reset comes first/,
    );

    save(`${OUT}/waivers.yaml`, "");
    const waiting = await verify([], { settings });
    expect(waiting.result.outcome).toBe("inconclusive");
    const args = ["waive", OUT, ...ids, "--reason", "Redundant <by> design"];
    expect((await faultline(root, args, { FAULTLINE_HOME: tempFolder() })).exitCode).toBe(0);
    expect((await verify([], { settings, resume: waiting.run })).result.outcome).toBe("clean");
    expect(read(`${OUT}/verification-report.html`)).toContain("<td>Redundant &lt;by&gt; design</td>");
  });
});
