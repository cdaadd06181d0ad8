import type { ScriptedModel, ScriptedReply } from "../support/scripted-model";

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
