import { callTool, parseArguments } from "../agent/tool";
import type { ToolResult } from "../protocol/parts";
import type { RunContext } from "../run/context";
import { notApproved } from "./approvals/ask-user";
import { FixLedger } from "./fixes/ledger";
import type { Modes } from "./modes";
import { directTools } from "./tools";

const SUMMARY_LIMIT = 8000;

/** One call of a tool that no model of the chat's asked for, with the same approvals and the same Parts. */
export async function runTool(run: RunContext, modes: Modes, name: string, args: string): Promise<ToolResult> {
  const turn = { ...run, modes, fixes: await FixLedger.open(run, modes), unanswered: [] };
  const activity = run.stream.tool("call", name, parseArguments(args) ?? {});
  activity.start();
  const scope = { signal: run.signal, stream: activity.child, nested: activity.nested };
  const result = await callTool(directTools(run.host), { name, arguments: args }, turn, scope);
  activity.finish(result, SUMMARY_LIMIT);
  return turn.unanswered.length > 0 ? { success: false, summary: notApproved(turn.unanswered) } : result;
}
