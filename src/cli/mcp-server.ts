import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { version } from "../../package.json";
import { createApp } from "../app";
import type { Approval, ApprovalRequest, Host } from "../protocol/host";
import { resultText } from "../protocol/toolbox";
import { progressPrinter } from "./progress";

/** Clients give up on a call that is silent for long, commonly after a minute. */
const HEARTBEAT_MS = 3000;
const ANSWER_TIMEOUT_MS = 24 * 60 * 60_000;

/** Puts a question to the person at the client, never to its model. */
async function askClient(server: Server, { title, detail }: ApprovalRequest, signal: AbortSignal): Promise<Approval> {
  if (!server.getClientCapabilities()?.elicitation) return { answer: "unanswered" };
  const properties = {
    approve: { type: "boolean", title: "Approve" },
    comment: { type: "string", title: "What should change, if you do not" },
  } as const;
  const { action, content } = await server.elicitInput(
    { message: `${title}\n\n${detail}`, requestedSchema: { type: "object", properties, required: ["approve"] } },
    { signal: AbortSignal.any([signal]), timeout: ANSWER_TIMEOUT_MS },
  );
  if (action === "cancel") return { answer: "unanswered" };
  if (action === "accept" && content?.approve === true) return { answer: "approved" };
  return { answer: "rejected", comment: String(content?.comment ?? "") };
}

/** Serves the tools on stdin and stdout, until the client leaves or `signal` fires. */
export async function serveMcp(terminal: Host, signal: AbortSignal): Promise<void> {
  const server = new Server({ name: "faultline", version }, { capabilities: { tools: { listChanged: true } } });
  const app = createApp({
    ...terminal,
    // The terminal's host can only apply --yes here, since stdin is the client's.
    async approve(request, asking) {
      const approval = await terminal.approve(request, asking);
      return approval.answer === "unanswered" ? askClient(server, request, asking) : approval;
    },
  });
  const toolbox = app.toolbox();
  const names = async (): Promise<string> => (await toolbox.tools()).map(({ name }) => name).join();
  let latest = "Working";
  app.subscribe(
    progressPrinter((text) => {
      latest = text.trim() || latest;
      process.stderr.write(text);
    }),
  );

  server.setRequestHandler(ListToolsRequestSchema, async () => ({
    tools: (await toolbox.tools()).map(({ name, description, parameters, readOnly }) => ({
      name,
      description,
      inputSchema: { ...parameters, type: "object" as const },
      annotations: { readOnlyHint: readOnly, openWorldHint: false },
    })),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, call) => {
    const progressToken = params._meta?.progressToken;
    let progress = 0;
    const heartbeat = setInterval(() => {
      if (progressToken === undefined) return;
      const notice = { progressToken, progress: ++progress, message: latest };
      call.sendNotification({ method: "notifications/progress", params: notice }).catch(() => undefined);
    }, HEARTBEAT_MS);
    try {
      const before = await names();
      const result = await toolbox.call(params.name, JSON.stringify(params.arguments ?? {}), call.signal);
      if ((await names()) !== before) await server.sendToolListChanged();
      return { content: [{ type: "text" as const, text: resultText(result) }], isError: !result.success };
    } finally {
      clearInterval(heartbeat);
    }
  });

  await server.connect(new StdioServerTransport());
  await new Promise((leave) => {
    process.stdin.once("close", leave).once("end", leave);
    signal.addEventListener("abort", leave);
  });
  await app.dispose();
  await server.close();
}
