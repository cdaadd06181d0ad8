import { dropToolOutput, summariseAll } from "../../agent/compaction";
import { estimateTokens } from "../../agent/generate";
import { callTool } from "../../agent/tool";
import { UserError } from "../../protocol/errors";
import { codeBlock, inlineCode } from "../../protocol/markdown";
import type { ChatReport } from "../../protocol/results";
import type { RunContext } from "../../run/context";
import { StandingRules } from "../approvals/standing-rules";
import { currentPlan } from "../current-plan";
import { readingTools } from "../tools/reading-tools";

/** `/search`: the search tool's result as it stands. The model sees it too, so that the user can ask about it. */
export async function search(run: RunContext, query: string): Promise<ChatReport> {
  if (!query) throw new UserError("Say what to search for: /search WORDS");
  const { stream, signal } = run;
  const call = { name: "semantic_search", arguments: JSON.stringify({ query }) };
  const { success, summary } = await callTool(readingTools, call, run, { signal, stream });
  if (!success) throw new UserError(summary);
  // Each result is its place on one line, then an indented excerpt.
  const results = summary.split("\n\n").map((result) => {
    const [heading = "", ...excerpt] = result.split("\n");
    return excerpt.length > 0 ? `${inlineCode(heading)}\n${codeBlock(excerpt.join("\n"))}` : inlineCode(heading);
  });
  stream.say(results.join("\n\n"));
  stream.session.saveTranscript([
    ...stream.session.transcript,
    { role: "user", text: `/search ${query}` },
    { role: "assistant", text: summary, calls: [] },
  ]);
  return { text: summary };
}

/** `/compact`: a summary takes the conversation's place. With no model to write one, tool output is dropped. */
export async function compactNow(run: RunContext): Promise<ChatReport> {
  const { model, stream } = run;
  const { session } = stream;
  const before = session.transcript;
  const { summary, messages } =
    model && before.length > 1
      ? await summariseAll({ ...run, model }, before, currentPlan(session))
      : { summary: "", messages: dropToolOutput(before) };
  const freed = estimateTokens(before) - estimateTokens(messages);
  if (freed <= 0) {
    const text = "Compacting would free nothing, so the conversation is as it was.";
    stream.say(text);
    return { text };
  }
  session.saveTranscript(messages);
  const { context } = session.state;
  if (context) session.emit({ type: "context", context: { ...context, tokens: Math.max(0, context.tokens - freed) } });
  const text = `${summary ? "The conversation was summarised" : "Tool output was dropped"}, which freed about ${freed} tokens.`;
  stream.say(text, summary ? { kind: "compaction", summary } : undefined);
  return { text };
}

/** `/permissions`: lists this workspace's standing answers, or with `reset` forgets them. */
export async function permissions({ workspace, stream }: RunContext, args: string): Promise<ChatReport> {
  if (args && args !== "reset") throw new UserError("Use /permissions to list them, or /permissions reset.");
  const rules = new StandingRules(workspace.root);
  if (args) await rules.clear();
  const lines = (await rules.list()).map(({ answer, subject }) => `- ${answer}: ${inlineCode(subject)}`);
  const text =
    lines.length > 0
      ? `${lines.join("\n")}\n\n\`/permissions reset\` forgets these.`
      : "Faultline asks before every command in this workspace.";
  stream.say(text);
  return { text };
}
