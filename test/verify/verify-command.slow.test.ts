import { existsSync } from "node:fs";
import path from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import type { VerifyResult } from "../../src/protocol/results";
import { faultline } from "../support/cli";
import { type ScriptedReply, scriptedModel } from "../support/scripted-model";
import { tempFolder } from "../support/temp-workspace";
import { COUNTER, call, complete, OUT, reply, resultsIn, write } from "./flow-fixtures";

async function serve(script: Parameters<typeof scriptedModel>[0]) {
  const model = await scriptedModel(script);
  onTestFinished(() => model.close());
  return model;
}

/** `faultline verify` on the counter with a stage file. Every call shares one workspace and one home. */
function project(files: Record<string, string>) {
  const root = tempFolder({ "counter.sv": COUNTER["counter.sv"], ...files });
  const home = { FAULTLINE_HOME: tempFolder() };
  const verify = (env: Record<string, string>, ...args: string[]) =>
    faultline(root, ["verify", "counter.sv", "--config", "flow.yaml", "--json", ...args], { ...home, ...env });
  return { root, verify };
}

function summaryOf({ exitCode, stdout }: { exitCode?: number | undefined; stdout: string }) {
  const { outcome, stages = [], tests }: Partial<VerifyResult> = JSON.parse(stdout);
  return { exitCode, outcome, stages: stages.map(({ name, status }) => `${name} ${status}`), tests };
}

describe("faultline verify with a stage file", () => {
  it("runs nested stages with the file's own model, prompt and checkers", async () => {
    const model = await serve([
      reply(call("CurrentTips"), call("Check"), write("elsewhere.md", "x"), call("RunTestCases")),
      reply(call("ReadTextFile", { path: "./README.md" }), write("my out/counter_plan.md", "Count."), complete),
      reply(write("tests/test_sum.py", "def test_sum():\n    assert 1 + 1 == 3\n"), call("RunTestCases"), complete),
      reply(write("tests/test_sum.py", "def test_sum():\n    assert 1 + 1 == 2\n"), complete),
      reply(complete),
    ]);
    const { root, verify } = project({
      ...COUNTER,
      "toffee_report.json": JSON.stringify({ coverages: { line: { hints: 19, total: 20 } } }),
      "flow.yaml": `mission: { name: "{DUT} verification", system_prompt: "You verify {DUT}." }
model_type: openai
openai: { model_name: scripted, openai_api_base: "${model.baseUrl}", openai_api_key: from-file }
stage:
  - name: gated
    checker: [{ clss: ToffeeReportChecker }]
    stage:
      - name: group
        stage:
          - name: plan
            reference_files: [README.md]
            output_files: ["{OUT}/*_plan.md"]
            checker:
              - clss: UnityTestChecker
              - clss: BashScriptChecker
                args: { cmd: cat, arguments: ["{WORKSPACE}/{OUT}/{DUT}_plan.md"], pass_pattern: Count, fail_pattern: "[ACK]" }
      - { name: tests, output_files: ["tests/*.py"], checker: [{ clss: UnityTestChecker }] }
`,
    });

    const result = await verify({}, "--out", "my out");

    expect(resultsIn(model, 1)).toEqual([
      expect.stringContaining("Stage 1/3: plan"),
      expect.stringContaining('"failed_patterns":["README.md"]'),
      expect.stringContaining("cannot be written"),
      "There are no tests in my out.",
    ]);
    expect(resultsIn(model, 3).slice(1)).toEqual(
      Array(2).fill(expect.stringMatching(/FAILED \.\.\/tests\/test_sum\.py::test_sum\n[\s\S]*assert/)),
    );
    expect(summaryOf(result)).toEqual({
      exitCode: 0,
      outcome: "clean",
      stages: ["plan completed", "tests completed", "gated completed"],
      tests: { passed: 1, failed: 0 },
    });
    expect([model.requests[0]?.messages[0]?.content, model.authorizations[0]]).toEqual([
      "You verify counter.",
      "Bearer from-file",
    ]);
    expect(existsSync(path.join(root, "elsewhere.md"))).toBe(false);
  });

  it("resumes after a kill and after Ctrl-C, and then waits for a person", async () => {
    const { verify } = project({
      "flow.yaml": `stage:
  - { name: first, output_files: [notes.md] }
  - { name: second, output_files: [notes.md, "{OUT}/b.md"], checker: [{ clss: HumanChecker }] }
`,
    });
    let running: ReturnType<typeof verify>;
    const stopWith = (signal: NodeJS.Signals) => (): ScriptedReply => {
      running.kill(signal);
      return { text: "Thinking", ending: "hang" };
    };
    const model = await serve([
      reply(write("notes.md", "The counter counts."), complete),
      stopWith("SIGKILL"),
      stopWith("SIGINT"),
      reply(write("notes.md", "It counts up."), write(`${OUT}/b.md`, "b"), complete),
    ]);

    running = verify(model.env);
    expect((await running).signal).toBe("SIGKILL");
    running = verify(model.env, "--resume");
    expect((await running).exitCode).toBe(130);
    expect(summaryOf(await verify(model.env, "--resume", "--yes"))).toMatchObject({
      exitCode: 3,
      outcome: "inconclusive",
      stages: ["first completed", "second waiting"],
    });
    // The model's own notes lie beside the module, and must not become its specification.
    expect(resultsIn(model, 3).at(-1)).toContain("Stage 2/2: second");
    expect(JSON.stringify(model.requests)).not.toContain("Specification: notes.md");
  });

  it("refuses the whole workspace as a model's output folder", async () => {
    const model = await serve([]);
    const { exitCode, stderr } = await project({ "flow.yaml": "stage: [{ name: a }]" }).verify(model.env, "--out", ".");
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining("is the whole workspace")]);
  });
});
