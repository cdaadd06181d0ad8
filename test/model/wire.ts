import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";
import type { Delta, Model, ModelRequest } from "../../src/model/model";

interface Received {
  url: string;
  headers: IncomingHttpHeaders;
  // biome-ignore lint/suspicious/noExplicitAny: tests read whatever was sent
  body: any;
}

/** `events` are sent as a stream. A string is sent as it is, and an object as one event, named by its `type`. */
export type Answer =
  | { status?: number; headers?: Record<string, string>; json?: unknown; events?: (string | object)[] }
  | ((response: ServerResponse) => void);

function frame(event: string | object): string {
  if (typeof event === "string") return event;
  return `${"type" in event ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
}

/** A server on loopback that speaks any provider's wire format. `routes` answer by path, and `answers` the rest in order. */
export async function wire(answers: Answer[], routes: Record<string, Answer> = {}) {
  const requests: Received[] = [];
  const server = createServer(async (incoming, response) => {
    const text = Buffer.concat(await incoming.toArray()).toString();
    const { url = "", headers, method } = incoming;
    let answer = routes[url.replace(/\?.*/, "")];
    if (!answer && method === "POST") answer = answers[requests.push({ url, headers, body: JSON.parse(text) }) - 1];
    answer ??= { status: 404, json: { error: { message: "Not scripted" } } };
    if (typeof answer === "function") return answer(response);
    const type = answer.events ? "text/event-stream" : "application/json";
    response.writeHead(answer.status ?? 200, { "content-type": type, ...answer.headers });
    response.end(answer.events?.map(frame).join("") ?? JSON.stringify(answer.json));
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests };
}

export const READ = {
  name: "read",
  description: "Reads a file.",
  parameters: { type: "object", properties: { path: { type: "string" }, line: { type: "integer" } } },
};

/** One request, and what a screen would show of its reply. */
export async function ask(model: Model, request: Partial<ModelRequest> = {}, signal = new AbortController().signal) {
  const shown = { text: "", reasoning: "" };
  const show = (delta: Delta) => {
    if (delta.type === "restate") Object.assign(shown, { text: delta.text, reasoning: delta.reasoning });
    else shown[delta.type] += delta.text;
  };
  const whole = { system: "Be brief.", messages: [{ role: "user" as const, text: "Hi" }], tools: [READ], ...request };
  return { ...(await model.generate(whole, show, signal)), shown };
}
