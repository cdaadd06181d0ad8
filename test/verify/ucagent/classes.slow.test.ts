import { describe, expect, it } from "vitest";
import { runVerify } from "../../../src/verify/run";
import type { ScriptedReply } from "../../support/scripted-model";
import { tempFolder } from "../../support/temp-workspace";
import { testModel, testRun } from "../../support/test-run";
import { COUNTER, call, complete, OUT, reply, resultsIn, write } from "../flow-fixtures";

const CHECKERS = `from ucagent.checkers.base import Checker, UCChecker
from ucagent.util.log import info

class LongEnough(Checker):
    def __init__(self, file, words, **kwargs):
        self.file, self.words, self.tries = file, words, 0

    def do_check(self, timeout=0, **kwargs):
        self.tries += 1
        print("noise")
        info("more noise")
        found = len(open(self.get_path(self.file)).read().split())
        if found < self.words:
            return False, {"error": f"{self.dut_name}: {found} words on try {self.tries}"}
        return True, {"words": found}

class Bare(UCChecker):
    def do_check(self):
        return True, "fine"

class Unrelated:
    pass
`;

const TOOLS = `from pydantic import BaseModel, Field
from ucagent.tools.uctool import UCTool

class Arguments(BaseModel):
    value: int = Field(description="The number")
    times: int = Field(default=2, description="The factor")

class Scale(UCTool):
    name: str = "Scale"
    description: str = "Multiplies a number"
    args_schema: type = Arguments

    def _run(self, value, times, run_manager=None):
        return f"{value * times} after {100 // value}"

class Echo(UCTool):
    name = "Echo"
    description = "Repeats its arguments"

    def _run(self, *args, **kwargs):
        return kwargs
`;

async function verify(yaml: string, script: ScriptedReply[] = []) {
  const files = { "flow/flow.yaml": yaml, "flow/gates.py": CHECKERS, "lib/extra/tools.py": TOOLS };
  const model = await testModel(script);
  const run = testRun(tempFolder({ ...COUNTER, ...files }), { model });
  return { model, result: runVerify(run, { source: "counter.sv", config: "flow/flow.yaml" }) };
}

describe("UCAgent's Python classes", () => {
  it("gate a stage and serve as tools", async () => {
    const yaml = `ex_tools: [extra.tools.Scale, Echo, SqThink]
stage:
  - name: plan
    checker:
      - { clss: gates.LongEnough, args: { file: "{OUT}/a.md", words: 3 }, extra_args: { fail_msg: Write more. } }
      - clss: Bare
`;
    const { model, result } = await verify(yaml, [
      reply(call("Scale", { value: 5 }), call("Scale", { value: 0 }), call("Echo", { word: "it's $HOME" })),
      reply(write(`${OUT}/a.md`, "one"), complete, write(`${OUT}/a.md`, "one two"), complete),
      reply(write(`${OUT}/a.md`, "one two three"), complete),
    ]);
    expect((await result).stages).toMatchObject([{ status: "completed" }]);
    expect(JSON.stringify(model.requests[0]?.tools)).toContain('"description":"The factor"');
    expect(resultsIn(model, 1)).toEqual([
      "10 after 20",
      expect.stringMatching(/tools\.py", line 14[\s\S]*ZeroDivisionError/),
      expect.stringContaining(`"word": "it's $HOME"`),
    ]);
    expect(resultsIn(model, 2)[3]).toMatch(/counter: 2 words on try 2[\s\S]*Write more\./);
  });

  it.each([
    ["gates.Missing", /gates\.Missing does not load[\s\S]*no attribute 'Missing'/],
    ["gates.Unrelated", /must extend UCChecker/],
    ["ucagent.checkers.UnityChipCheckerDutApi", /flow\.yaml:1.*no checker "UnityChipCheckerDutApi"/],
  ])("names %s before any stage runs", async (clss, message) => {
    const { model, result } = await verify(`stage: [{ name: plan, checker: [{ clss: ${clss} }] }]`);
    await expect(result).rejects.toThrow(message);
    expect(model.requests).toEqual([]);
  });
});
