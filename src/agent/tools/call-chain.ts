import { z } from "zod";
import { type Chain, MOST_ROOTS } from "../../code/call-chain";
import { UserError } from "../../protocol/errors";
import { defineTool } from "../tool";
import { describeTrees } from "./call-chain-text";
import type { CodeToolContext } from "./context";
import { didYouMean, skippedNote } from "./suggestions";

export const callChain = defineTool({
  name: "call_chain",
  description:
    "Show the tree of a function's callers or callees, with locations. For a Verilog module: where it is instantiated (callers), or the instances in it (callees).",
  parameters: z.object({
    methodName: z.string().trim().min(1).max(500).describe("A function, method or module"),
    className: z.string().trim().optional().describe("Its class, namespace or file, if the name is not unique"),
    direction: z.enum(["callers", "callees"]).optional().describe("Both by default"),
    depth: z.number().int().min(1).max(20).default(3),
  }),
  async run(request, { code, host }: CodeToolContext, { signal }) {
    const { name, definitions, trees, missing, skipped } = await code.callChain(request, host, signal);
    if (missing) throw notDefined(name, missing, skipped);
    const crowd = `${name} has ${definitions} definitions; the first ${MOST_ROOTS} are shown. Choose with className.`;
    const notes = [...(definitions > MOST_ROOTS ? [crowd] : []), ...skippedNote(skipped)];
    return { success: true, ...describeTrees(trees, notes), data: { ...trees, skipped } };
  },
});

function notDefined(name: string, { isCalled, nearNames }: Required<Chain>["missing"], skipped: string[]): UserError {
  const advice = isCalled
    ? 'It is used here, so direction "callers" works.'
    : didYouMean(nearNames, "Look for it with semantic_search or grep_file.");
  return new UserError(
    [`No function or module named ${name} is defined in the workspace. ${advice}`, ...skippedNote(skipped)].join("\n"),
  );
}
