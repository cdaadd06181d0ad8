import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { Approval, ApprovalRequest } from "../../src/protocol/host";
import type { VerifyRequest } from "../../src/protocol/verify";
import { runVerify } from "../../src/verify/run";
import type { ScriptedModel, ScriptedReply } from "../support/scripted-model";
import { tempFolder } from "../support/temp-workspace";
import { type TestRunOptions, testModel, testRun } from "../support/test-run";

type Call = NonNullable<ScriptedReply["calls"]>[number];

/** With STEP at 1, the branch on lines 5 and 6 cannot run. The counter wraps, where its README says that it saturates. */
export const COUNTER = {
  "counter.sv": `module counter #(parameter int STEP = 1) (input logic clk, input logic rst, input logic up, output logic [1:0] count);
  always_ff @(posedge clk) begin
    if (rst) begin
      count <= 0;
    end else if (up && 32'(count) + STEP > 5) begin
      count <= 3;
    end else if (up) begin
      count <= count + 2'(STEP); // secret_body
    end
  end
endmodule
`,
  "README.md":
    "# counter\n\nAfter reset `count` is 0.\nEach cycle with `up` adds one, and `count`\nstays at 3 once it is there.\n",
};

export const OUT = "verification/counter";

export const call = (name: string, args: object = {}): Call => ({ name, args });
export const write = (path: string, content: string): Call => call("WriteTextFile", { path, content });
export const complete = call("Complete");
export const reply = (...calls: Call[]): ScriptedReply => ({ calls });

/** What the model was told in answer to its previous reply. */
export function resultsIn(model: ScriptedModel, request: number): string[] {
  const messages = model.requests[request]?.messages ?? [];
  return messages
    .slice(messages.findLastIndex(({ role }) => role === "assistant") + 1)
    .map(({ content }) => content ?? "");
}

/** The counter with a stage file. With no script, `verify` has no model. */
export function project(yaml: string, files: Record<string, string> = {}) {
  const root = tempFolder({ ...COUNTER, "flow.yaml": yaml, ...files });
  async function verify(
    script: Parameters<typeof testModel>[0] | undefined,
    options: TestRunOptions = {},
    more: Partial<VerifyRequest> = {},
  ) {
    const model = await testModel(script ?? []);
    const run = testRun(root, { ...(script && { model }), ...options });
    const result = await runVerify(run, { source: "counter.sv", config: "flow.yaml", ...more });
    return { model, run, result, statuses: result.stages.map(({ status }) => status) };
  }
  return { root, verify, ...filesIn(root) };
}

/** A host whose user gives these answers. */
export function reviewer(...answers: Approval[]) {
  const asked: ApprovalRequest[] = [];
  const approve = async (request: ApprovalRequest) => answers[asked.push(request) - 1] as Approval;
  return { asked, host: { approve } };
}

export function filesIn(root: string) {
  const read = (file: string) => readFileSync(path.join(root, file), "utf8");
  const save = (file: string, text: string) => writeFileSync(path.join(root, file), text);
  function edit(file: string, from: string, to: string): void {
    if (!read(file).includes(from)) throw new Error(`${file} does not hold ${from}`);
    save(file, read(file).replace(from, to));
  }
  return { read, save, edit };
}

export const cocotbTest = (body: string, options = "") =>
  `import cocotb\nfrom bench import start\n\n@cocotb.test(${options})\nasync def test_it(dut):\n    tb = await start(dut)\n    ${body}\n`;
