import { rmSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { cocotbTest, complete, OUT, project, reply, resultsIn, write } from "../flow-fixtures";

const FLOW = `stage:
  - { name: model, output_files: ["{OUT}/model.md"] }
  - { name: env, output_files: ["{OUT}/env.md"], rests_on: [] }
  - { name: bins, output_files: ["{OUT}/bins.md"], rests_on: "{OUT}/model.md" }
  - name: lint
    rests_on: []
    checker: [{ clss: BashScriptChecker, args: { cmd: "! grep TODO counter.sv" } }]
`;
const finish = (name: string, text = name) => reply(write(`${OUT}/${name}.md`, text), complete);
const ALL = [finish("model"), finish("env"), finish("bins"), reply(complete)];
const giveUp = () => ({ text: "I give up." });
const REPORT = `${OUT}/verification-report`;

describe("verifying again", () => {
  it("asks the model only about the stages that a change affects, and tells it what changed", async () => {
    const { verify, edit } = project(FLOW);
    await verify(ALL);

    edit("README.md", "adds one, and `count`\nstays", "adds one,\nand `count` stays");
    edit("counter.sv", "count <= 3", "count <= 2'd3");
    const untouched = await verify([]);
    expect([untouched.result.outcome, untouched.model.requests]).toEqual(["clean", []]);

    edit("README.md", "is 0.", "is 1.");
    // A run that gives up leaves the change outstanding.
    expect((await verify(giveUp)).statuses[0]).toBe("failed");
    const { model, result } = await verify([finish("model", "starts at 1"), reply(complete)]);
    expect(resultsIn(model, 0).at(-1)).toMatch(
      /Stage 1\/4[\s\S]*```diff\n- S-\w+ After reset `count` is 0\.\n\+ .* is 1\.\n```/,
    );
    expect(resultsIn(model, 1).at(-1)).toMatch(/Stage 3\/4[\s\S]*changed since: verification\/counter\/model.md/);
    expect([result.outcome, model.requests.length]).toEqual(["clean", 2]);

    edit("counter.sv", "secret_body", "TODO");
    const broken = await verify(giveUp);
    expect(resultsIn(broken.model, 0).at(-1)).toMatch(
      /Stage 4\/4[\s\S]*since: counter.sv[\s\S]*no longer pass[\s\S]*TODO/,
    );
    expect(broken.result.outcome).toBe("inconclusive");

    edit("counter.sv", "TODO", "done");
    expect((await verify(ALL, {}, { fresh: true })).model.requests).toHaveLength(4);
  });

  it("does not resume past a stage that was closed against another specification", async () => {
    const { verify, edit } = project(FLOW);
    const stuck = await verify((_, index) => ALL.slice(0, 2)[index] ?? giveUp());
    edit("README.md", "is 0.", "is 1.");

    const resumed = await verify(giveUp, { resume: stuck.run });
    expect(resumed.statuses).toEqual(["failed", "pending", "pending", "pending"]);
  });

  it("resumes a checkpoint that does not say what it was judged against, as the first release's", async () => {
    const { root, verify, read, save } = project(FLOW);
    const { run } = await verify((_, index) => ALL.slice(0, 2)[index] ?? giveUp());
    const file = run.workspace.relative(path.join(run.dir, "checkpoint.json"));
    save(file, JSON.stringify(JSON.parse(read(file), (key, value) => (key === "basis" ? undefined : value))));
    rmSync(path.join(root, OUT, ".signoff.json"));

    expect((await verify(ALL.slice(2), { resume: run })).result.outcome).toBe("clean");
  });

  it("signs nothing off on Icarus, which can measure no gate", async () => {
    const { verify } = project(
      "stage: [{ name: a, checker: [{ clss: LineCoverageChecker }, { clss: MutationChecker }] }]",
    );
    const { result } = await verify([reply(complete)], {}, { simulator: "icarus" });
    expect(result).toMatchObject({ outcome: "inconclusive", reason: expect.stringContaining("Verify on Verilator") });
  });

  it("keeps a bug that only a later seed shows, when its line moves and when its record no longer holds", async () => {
    const { verify, edit, read } = project(
      "stage: [{ name: a, checker: [{ clss: UnityTestChecker, args: { seeds: [2] } }] }]",
    );
    const test = cocotbTest('tb.drive(up=1); await tb.tick(4 if SEED == 2 else 3); tb.expect("count", 3)');
    const record = `<FG-A> <FC-B> <CK-UP> <BG-wraps-90>
- Summary: It wraps.
- Spec: "stays at 3 once it is there"
- Location: counter.sv:8
- Cause: No limit.
- <TC-test_a.py::test_it>
`;
    const seeded = `import cocotb\nSEED = getattr(cocotb, "RANDOM_SEED", 0)\n${test}`;
    await verify([reply(write(`${OUT}/test_a.py`, seeded), write(`${OUT}/bugs.md`, record), complete)]);

    edit("counter.sv", "    end else if (up) begin\n", "    end else if (up) begin\n// Count.\n");
    const moved = await verify([]);
    expect(moved.result).toMatchObject({ outcome: "bug", findings: [{ line: 9 }] });
    expect(read(`${OUT}/bugs.md`)).toBe(record.replace(":8", ":9"));

    edit("flow.yaml", "{ name: a,", "{ name: b }, { name: a, skip: true,");
    edit("README.md", "stays at 3 once it is there", "saturates");
    expect((await verify([reply(complete)])).result).toMatchObject({
      outcome: "inconclusive",
      reason: expect.stringContaining("word for word"),
    });
  });

  it("signs nothing off where no mutant can be made", async () => {
    const { verify } = project("stage: [{ name: a, checker: [{ clss: MutationChecker }] }]", {
      "counter.sv":
        "`define BODY assign count = {2{up}};\nmodule counter (input up, output [1:0] count);\n`BODY\nendmodule\n",
    });
    const test = cocotbTest('tb.drive(up=1); await tb.tick(); tb.expect("count", 3)');
    const { result } = await verify([reply(write(`${OUT}/test_a.py`, test), complete)]);
    expect(result).toMatchObject({ outcome: "inconclusive", reason: expect.stringContaining("No mutant") });
  });

  it.each([
    ["the model is lost", "README.md", "is 0.", "is 1."],
    ["the design no longer compiles", "counter.sv", "endmodule", ""],
  ])("leaves no pass in the report when %s", async (_, file, from, to) => {
    const { verify, edit, read } = project(FLOW);
    await verify(ALL);
    expect(read(`${REPORT}.html`)).toContain("No bug found");

    edit(file, from, to);
    await expect(verify([{ error: { status: 401, message: "no" } }])).rejects.toMatchObject({ name: "UserError" });
    for (const text of [read(`${REPORT}.md`), read(`${REPORT}.html`)]) {
      expect([text.includes("No bug found"), text.includes("Out of date"), text.includes(file)]).toEqual([
        false,
        true,
        true,
      ]);
    }
  });
});
