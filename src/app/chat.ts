import { callTool, unknownTool } from "../agent/tool";
import { parseJob } from "../chat/input/job-arguments";
import { fileOffers, symbolOffers } from "../chat/input/offers";
import { runChat } from "../chat/run";
import { runTool } from "../chat/run-tool";
import { directTools } from "../chat/tools";
import { readingTools } from "../chat/tools/reading-tools";
import { type AskRequest, selectionLabel } from "../protocol/ask";
import type { Finding } from "../protocol/findings";
import { formatMention, type MentionOffer } from "../protocol/mentions";
import type { Part, ToolResult } from "../protocol/parts";
import type { AskResult, ChatReport } from "../protocol/results";
import type { SessionState } from "../protocol/session-state";
import { parseSlashCommand } from "../protocol/slash-commands";
import { listFindings } from "../run/findings";
import type { Job } from "../run/saved-runs";
import { Stream } from "../session/stream";
import { startFuzzCampaign } from "./campaigns";
import { nestedModes, startFuzz, startVerify } from "./jobs";
import { type RunOptions, type Services, startRun } from "./runner";

export interface ChatApi {
  /** A question, or a slash command. */
  ask(request: AskRequest, options?: RunOptions): Promise<AskResult>;
  /** Runs one chat tool, with no model. `args` is JSON. */
  tool(name: string, args: string, options?: RunOptions): Promise<ToolResult>;
  /** What an `@` followed by `query` may mean. Symbols can take longer than files, so each kind is asked for apart. */
  mentions(kind: "file" | "symbol", query: string): Promise<MentionOffer[]>;
  /** The findings that are saved in the workspace, for `/fix`. */
  findings(): Promise<Finding[]>;
}

/** The Parts of the latest reply. */
function replyParts({ parts, messages }: SessionState): Part[] {
  const reply = [...messages.values()].findLast(({ role }) => role === "assistant");
  return [...parts.values()].filter(({ messageId }) => messageId === reply?.id);
}

function startChat(services: Services, given: AskRequest, options: RunOptions): Promise<AskResult> {
  const { workspace } = services;
  const { text } = given;
  const selection = given.selection && {
    ...given.selection,
    file: workspace.relative(workspace.absolute(given.selection.file)),
  };
  return startRun<ChatReport & { parts: Part[] }>(services, {
    ...options,
    mode: "chat",
    title: text,
    // As a mention, the selection goes along when the message is edited and sent again.
    userText: selection ? `${text}\n\n${formatMention(selectionLabel(selection))}` : text,
    async work(run) {
      const setup = { modes: nestedModes(services), extraTools: () => services.mcp.tools(run) };
      const report = await runChat(run, { ...given, selection }, setup);
      return { ...report, parts: replyParts(run.stream.session.state) };
    },
  });
}

/** `/fuzz` and `/verify` are the runs that the editor's commands start, with their own model and their own Resume. */
async function askForJob(services: Services, job: Job, options: RunOptions): Promise<AskResult> {
  const start = () => {
    if (job.mode === "verify") return startVerify(services, job.request, options);
    return (job.request.function ? startFuzz : startFuzzCampaign)(services, job.request, options);
  };
  const { sessionId, model, usage, outcome } = await start();
  const { state } = await (services.queue.live(sessionId) ?? services.store.open(sessionId));
  const parts = replyParts(state);
  const closing = parts.findLast(({ view }) => view?.kind === "outcome");
  return { sessionId, model, usage, outcome, parts, text: closing?.type === "text" ? closing.text : "" };
}

/** The reading tools write no Parts, so their session never reaches the disk. */
function read(services: Services, name: string, args: string, options: RunOptions): Promise<ToolResult> {
  const session = services.store.create(name);
  const stream = new Stream(session, { runId: session.id, messageId: session.id });
  return services.queue.add(
    session.id,
    async () => session,
    (_session, stopped) => {
      const signal = AbortSignal.any([stopped, options.signal ?? stopped]);
      return callTool(readingTools, { name, arguments: args }, services, { signal, stream });
    },
  );
}

async function act(services: Services, name: string, args: string, options: RunOptions): Promise<ToolResult> {
  const { result } = await startRun<{ result: ToolResult }>(services, {
    ...options,
    mode: "chat",
    title: name,
    userText: name,
    byRule: true,
    work: async (run) => ({ result: await runTool(run, nestedModes(services), name, args) }),
  });
  return result;
}

export function chatApi(services: Services): ChatApi {
  return {
    async ask(request, options = {}) {
      const command = parseSlashCommand(request.text);
      if (command?.name !== "fuzz" && command?.name !== "verify") return startChat(services, request, options);
      return askForJob(services, await parseJob(services, command.name, command.args, request.selection), options);
    },
    async tool(name, args, options = {}) {
      const tools = directTools(services.host);
      const isNamed = (tool: { name: string }) => tool.name === name;
      if (!tools.some(isNamed)) return unknownTool(tools, name);
      return (readingTools.some(isNamed) ? read : act)(services, name, args, options);
    },
    mentions: (kind, query) => (kind === "file" ? fileOffers : symbolOffers)(services, query),
    findings: async () => (await listFindings(services.workspace)).map(({ finding }) => finding),
  };
}
