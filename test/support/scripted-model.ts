import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

export interface WireRequest {
  model: string;
  messages: { role: string; content: string | null; tool_calls?: { id: string }[]; tool_call_id?: string }[];
  tools?: { function: { name: string; description: string; parameters: unknown } }[];
}

export interface ScriptedReply {
  text?: string;
  reasoning?: string;
  /** String arguments are sent as they are, so that they can be malformed. */
  calls?: { name: string; args?: unknown }[];
  finishReason?: string;
  /** Pause between chunks. */
  delayMs?: number;
  /** Answer with this HTTP error instead. */
  error?: { status: number; message: string; code?: string; headers?: Record<string, string> };
  /** Send exactly these chunks instead. */
  chunks?: unknown[];
  /** After the text: keep the stream open, or drop the connection. */
  ending?: "hang" | "drop";
}

type Step = ScriptedReply | ((request: WireRequest, index: number) => ScriptedReply | Promise<ScriptedReply>);

export interface ScriptedModel {
  baseUrl: string;
  /** The variables that point the command line at it. */
  env: Record<string, string>;
  requests: WireRequest[];
  authorizations: (string | undefined)[];
  close(): Promise<void>;
}

const pieces = (text = "") => text.match(/[\s\S]{1,24}/gu) ?? [];
const delta = (content: object, finish_reason: string | null = null) => ({
  choices: [{ index: 0, delta: content, finish_reason }],
});

function toChunks(reply: ScriptedReply, requestIndex: number, requestLength: number): unknown[] {
  const content = [
    ...pieces(reply.reasoning).map((text) => delta({ reasoning_content: text })),
    ...pieces(reply.text).map((text) => delta({ content: text })),
    ...(reply.calls ?? []).flatMap(({ name, args = {} }, index) => [
      delta({ tool_calls: [{ index, id: `call_${requestIndex}_${index}`, type: "function", function: { name } }] }),
      ...pieces(typeof args === "string" ? args : JSON.stringify(args)).map((text) =>
        delta({ tool_calls: [{ index, function: { arguments: text } }] }),
      ),
    ]),
  ];
  if (reply.ending) return content;
  return [
    ...content,
    delta({}, reply.finishReason ?? (reply.calls?.length ? "tool_calls" : "stop")),
    { choices: [], usage: { prompt_tokens: Math.ceil(requestLength / 4), completion_tokens: content.length } },
  ];
}

async function send(response: ServerResponse, reply: ScriptedReply, chunks: unknown[]) {
  if (reply.error) {
    const { status, headers, ...error } = reply.error;
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify({ error }));
    return;
  }
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const chunk of chunks) {
    await new Promise((written) => response.write(`data: ${JSON.stringify(chunk)}\n\n`, written));
    if (reply.delayMs) await sleep(reply.delayMs);
  }
  if (reply.ending === "drop") response.socket?.end();
  else if (!reply.ending) response.end("data: [DONE]\n\n");
}

/**
 * A Chat Completions server on loopback. A list is played in order, and a function answers every request.
 * A request past the end of the list, or a step that throws, gets a 400 that fails the run.
 */
export async function scriptedModel(script: Step[] | Exclude<Step, ScriptedReply>): Promise<ScriptedModel> {
  const requests: WireRequest[] = [];
  const authorizations: (string | undefined)[] = [];
  const answer = async (request: WireRequest, index: number): Promise<ScriptedReply> => {
    try {
      const step = Array.isArray(script) ? script[index] : script;
      if (!step) throw new Error(`no reply to request ${index + 1}, which ends: ${request.messages.at(-1)?.content}`);
      return typeof step === "function" ? await step(request, index) : step;
    } catch (error) {
      return { error: { status: 400, message: `The script failed: ${error}` } };
    }
  };
  const server = createServer(async (incoming, response) => {
    if (incoming.method === "GET") {
      response.writeHead(200, { "content-type": "application/json" });
      response.end(JSON.stringify({ object: "list", data: [{ id: "scripted", object: "model" }] }));
      return;
    }
    const body = Buffer.concat(await incoming.toArray()).toString();
    const request: WireRequest = JSON.parse(body);
    const index = requests.push(request) - 1;
    authorizations.push(incoming.headers.authorization);
    const reply = await answer(request, index);
    await send(response, reply, reply.chunks ?? toChunks(reply, index, body.length));
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return {
    baseUrl,
    env: { FAULTLINE_MODEL: "openai/scripted", OPENAI_BASE_URL: baseUrl, OPENAI_API_KEY: "scripted-key" },
    requests,
    authorizations,
    close() {
      server.closeAllConnections();
      return new Promise((closed) => server.close(() => closed()));
    },
  };
}
