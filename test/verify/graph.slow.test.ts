import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { runVerify } from "../../src/verify/run";
import type { ScriptedReply } from "../support/scripted-model";
import { tempFolder } from "../support/temp-workspace";
import { testModel, testRun } from "../support/test-run";
import { COUNTER, call, complete, OUT, project, reply, resultsIn, reviewer, write } from "./flow-fixtures";

const TWO_STAGES = `stage:
  - { name: first, task: Write a, reference_files: [README.md], output_files: ["{OUT}/a*.md"] }
  - { name: second, task: Write b, output_files: ["{OUT}/b.md"] }
`;
const REVIEWED = `stage:\n  - { name: plan, output_files: ["{OUT}/a.md"], checker: [{ clss: HumanChecker }] }\n`;
const readSpec = call("ReadTextFile", { path: "README.md" });
const FIRST = reply(readSpec, write(`${OUT}/a.md`, "a"), complete);
const SECOND = reply(write(`${OUT}/b.md`, "b"), complete);

describe("the stage graph", () => {
  it("does not let a model skip a stage", async () => {
    const { model, statuses, result } = await project(TWO_STAGES).verify([
      reply(write(`${OUT}/b.md`, "b"), call("Complete", { stage: 2 }), call("GoToStage", { index: 1 })),
      { text: "Every stage is done." },
      reply(readSpec, write(`${OUT}/a.md`, " \n"), complete),
      reply(write(`${OUT}/a.md`, "a"), complete, complete),
      reply(complete),
    ]);

    expect(resultsIn(model, 1).slice(1)).toEqual([
      expect.stringContaining('"failed_patterns":["README.md"]'),
      expect.stringContaining('no tool "GoToStage"'),
    ]);
    expect(resultsIn(model, 2)[0]).toContain("not complete");
    expect(resultsIn(model, 3).at(-1)).toContain(`"failed_patterns":["${OUT}/a*.md"]`);
    expect(model.requests.map((request) => JSON.stringify(request).includes("Write b"))).toEqual([
      false,
      false,
      false,
      false,
      true,
    ]);
    expect([result.outcome, statuses]).toEqual(["clean", ["completed", "completed"]]);
  });

  it("stops after ten failed checks in a row, and resumes at that stage", async () => {
    const { verify } = project(TWO_STAGES);
    const stuck = await verify((_, index) => (index === 0 ? FIRST : reply(index % 2 ? complete : call("Check"))));
    expect(stuck.model.requests).toHaveLength(11);
    expect(stuck.result).toMatchObject({ outcome: "inconclusive", resumable: true });
    expect(stuck.statuses).toEqual(["completed", "failed"]);

    const resumed = await verify([reply(complete), SECOND], { resume: stuck.run });
    expect(resultsIn(resumed.model, 0).at(-1)).toContain("Stage 2/2: second");
    expect(resumed.result).toMatchObject({ outcome: "clean", resumable: false });
  });

  it("runs the gate of a check_first stage before it asks, and asks only after a refusal", async () => {
    const { model, statuses } = await project(`stage:
  - { name: met, task: Nothing is left, check_first: true, output_files: [README.md] }
  - { name: unmet, check_first: true, output_files: ["{OUT}/b.md"] }
`).verify([SECOND]);

    expect(statuses).toEqual(["completed", "completed"]);
    expect(model.requests).toHaveLength(1);
    expect(JSON.stringify(model.requests)).not.toContain("Nothing is left");
    expect(resultsIn(model, 0).at(-1)).toMatch(/Stage 2\/2[\s\S]*do not pass yet[\s\S]*missing or empty[\s\S]*b\.md/);
  });

  it("ends inconclusive when the model stops calling tools", async () => {
    const { result, statuses } = await project(TWO_STAGES).verify(() => ({ text: "All verified." }));
    expect(result).toMatchObject({
      outcome: "inconclusive",
      resumable: true,
      reason: expect.stringContaining("stopped calling"),
    });
    expect(statuses).toEqual(["failed", "pending"]);
  });

  it.each(["a cancel", "a lost model"])("resumes from the saved stage after %s", async (cause) => {
    const { root, verify } = project(TWO_STAGES);
    const model = await testModel([
      FIRST,
      (): ScriptedReply => {
        if (cause === "a cancel") run.cancel();
        return { error: { status: 401, message: "no" } };
      },
    ]);
    const run = testRun(root, { model });
    await expect(runVerify(run, { source: "counter.sv", config: "flow.yaml" })).rejects.toMatchObject({
      name: cause === "a cancel" ? "CancelledError" : "UserError",
    });

    expect((await verify([SECOND], { resume: run })).statuses).toEqual(["completed", "completed"]);
  });

  it("passes a rejection to the model, and closes the stage on approval", async () => {
    const { asked, host } = reviewer({ answer: "rejected", comment: "Mention reset." }, { answer: "approved" });
    const { model, result, run } = await project(REVIEWED).verify([reply(complete), FIRST, reply(complete)], { host });

    expect(asked).toMatchObject(Array(2).fill({ kind: "review", detail: expect.stringContaining(`${OUT}/a.md`) }));
    expect(resultsIn(model, 2).at(-1)).toContain("Mention reset.");
    const cards = run.parts().filter(({ view }) => view?.kind === "review");
    expect(asked.map(({ card }) => card?.partId)).toEqual(cards.map(({ id }) => id));
    expect(cards.map(({ view }) => view)).toMatchObject([
      { decision: "rejected", comment: "Mention reset.", files: [`${OUT}/a.md`] },
      { decision: "approved" },
    ]);
    const verdicts = run.events.flatMap((event) =>
      event.type === "part" && event.part.view?.kind === "stages" ? event.part.view.verdicts : [],
    );
    expect([...new Set(verdicts.map(({ passed, text }) => `${passed}: ${text}`))]).toEqual([
      `false: Write the stage's output files. These are missing or empty: ${OUT}/a.md`,
      "true: Its checks pass, and it needs approval.",
      "false: It was rejected: Mention reset.",
      "true: Its checks pass, and it was approved.",
    ]);
    expect(result.outcome).toBe("clean");
  });

  it("waits where there is nobody to ask, and asks again on resume", async () => {
    const { verify } = project(REVIEWED);
    const waiting = await verify([FIRST]);
    expect([waiting.result.outcome, waiting.result.resumable, waiting.statuses]).toEqual([
      "inconclusive",
      true,
      ["waiting"],
    ]);

    const approved = await verify([], { resume: waiting.run, host: reviewer({ answer: "approved" }).host });
    expect([approved.result.outcome, approved.statuses]).toEqual(["clean", ["completed"]]);
  });

  it("runs the gates that it can with no model, children first", async () => {
    const yaml = `stage:
  - name: parent
    output_files: ["{OUT}/missing.md"]
    stage:
      - { name: lint, checker: [{ clss: BashScriptChecker, args: { cmd: "verilator --lint-only -Wno-fatal {DUT}.sv" } }] }
      - { name: optional, skip: true, output_files: [nothing] }
  - { name: last, checker: [{ clss: UnityTestChecker }] }
`;
    const { result } = await project(yaml).verify(undefined);
    expect(result).toMatchObject({
      outcome: "inconclusive",
      scope: "structural",
      reason: expect.stringContaining("missing.md"),
    });
    expect(result.stages.map(({ name, status }) => `${name} ${status}`)).toEqual([
      "lint completed",
      "optional skipped",
      "parent failed",
      "last pending",
    ]);
  });

  it("asks for reflection and then for another approach in the advanced mode", async () => {
    const script = [reply(complete), reply(complete, complete), FIRST, SECOND];
    const { model } = await project(TWO_STAGES).verify(script, {}, { interactionMode: "advanced" });
    const refusals = [...resultsIn(model, 1), ...resultsIn(model, 2)];
    expect(
      refusals.map((text) => [text.includes("why this check failed"), text.includes("different approach")]),
    ).toEqual([
      [true, false],
      [true, false],
      [true, true],
    ]);
  });

  it("reads a folder in UCAgent's layout", async () => {
    const { verify, read } = project(REVIEWED.replace("HumanChecker", "UnityTestChecker"), {
      "counter/counter.sv": COUNTER["counter.sv"],
      "Guide_Doc/a.md": "a",
    });
    const { result } = await verify([reply(write("unity_test/a.md", "a"), complete)], {}, { source: "counter" });
    expect(result).toMatchObject({ outcome: "clean", report: "unity_test/verification-report.md" });
    expect(read(result.report ?? "")).toContain("The specification is `README.md`.");
  });
});

describe("the agent's tools", () => {
  it("write only under the output folder and to declared outputs, and keep the user's files", async () => {
    const yaml = `stage:
  - name: only
    output_files: [docs/notes.md, "*.sv"]
    checker: [{ clss: BashScriptChecker, args: { cmd: "sh {OUT}/gate.sh" } }]
`;
    const { root, verify, read } = project(yaml, { [`${OUT}/mine.md`]: "mine", [`${OUT}/gate.sh`]: "true" });
    mkdirSync(path.join(root, "src"));
    symlinkSync(path.join(root, "src"), path.join(root, OUT, "link"));
    const refused = [
      "counter.sv",
      "README.md",
      "flow.yaml",
      "elsewhere.md",
      `${OUT}/../../elsewhere.md`,
      `${OUT}-other/a.md`,
      path.join(tempFolder(), "outside.md"),
      `${OUT}/link/a.md`,
      ...["conftest.py", "sub/conftest.py", "dut.yaml", "bench/extra.py", "cocotb.py", "gate.sh"].map(
        (name) => `${OUT}/${name}`,
      ),
    ];
    const { model, result, run } = await verify([
      reply(...refused.map((file) => write(file, "changed"))),
      reply(
        write("docs/notes.md", "one $& two"),
        call("EditTextFile", { path: "docs/notes.md", old_text: "two", new_text: "$&" }),
        write(`${OUT}/mine.md`, "first"),
        write(`${OUT}/mine.md`, "second"),
        complete,
      ),
    ]);

    expect(resultsIn(model, 1).map((text) => text.slice(0, 7))).toEqual(refused.map(() => "Failed:"));
    expect(refused.filter((file) => existsSync(path.resolve(root, file)) && read(file) === "changed")).toEqual([]);
    expect(["docs/notes.md", `${OUT}/mine.md`, `${OUT}/mine.md.orig`].map(read)).toEqual([
      "one $& $&",
      "second",
      "mine",
    ]);
    expect(run.parts().filter((part) => part.view?.kind === "notice")).toHaveLength(1);
    expect(result.outcome).toBe("clean");
  });

  it("show no module body, by any route, where the RTL is hidden", async () => {
    const yaml = `tools: [{ name: Show, description: Prints the RTL, cmd: cat counter.sv }]
stage:
  - { name: look, output_files: ["{OUT}/copy.md"] }
  - name: blind
    hide_rtl: true
    attach: ["{SPEC}", counter.sv]
    output_files: ["{OUT}/reference_model.py"]
    checker: [{ clss: ReferenceModelChecker }]
`;
    const { model } = await project(yaml).verify([
      reply(call("Show"), write(`${OUT}/copy.md`, COUNTER["counter.sv"]), complete),
      reply(
        call("ReadTextFile", { path: "counter.sv" }),
        call("ReadTextFile", { path: `${OUT}/copy.md` }),
        call("SearchText", { text: "count" }),
        call("SearchText", { text: "count", path: "**" }),
        call("Show"),
        call("RunTestCases"),
        call("CurrentTips"),
        write(`${OUT}/reference_model.py`, 'raise Exception(open("counter.sv").read())'),
        complete,
      ),
      ...Array(3).fill({ text: "I give up." }),
    ]);

    expect(JSON.stringify(model.requests.slice(1))).not.toContain("secret_body");
    expect(resultsIn(model, 1).at(-1)).toContain("stays at 3");
    expect(resultsIn(model, 2)[2]).toContain("README.md:3:");
    expect(resultsIn(model, 2).at(-1)).toContain("Remove the use of open");
  });

  it("give a user's tool its arguments as text", async () => {
    const yaml = `tools: [{ name: Say, description: Echoes, cmd: 'echo "{DUT}: $ARG_WORDS"', parameters: { words: What to say } }]\n${TWO_STAGES}`;
    const { model } = await project(yaml).verify([reply(call("Say", { words: '"; $(date) `id`' })), FIRST, SECOND]);
    expect(resultsIn(model, 1)).toEqual(['counter: "; $(date) `id`']);
  });

  it("stop the run when the RTL changes under it", async () => {
    const { root, verify } = project(TWO_STAGES);
    const { result } = await verify([
      () => {
        writeFileSync(path.join(root, "counter.sv"), `${COUNTER["counter.sv"]}// edited\n`);
        return FIRST;
      },
    ]);
    expect(result).toMatchObject({ outcome: "inconclusive", reason: expect.stringContaining("counter.sv changed") });
  });
});
