// biome-ignore-all lint/suspicious/noTemplateCurlyInString: configuration files name variables this way
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { expect, onTestFinished, test, vi } from "vitest";
import { listedServers, readServer } from "../../../src/chat/mcp/config";
import type { Approval, Host } from "../../../src/protocol/host";
import { testApp } from "../../app/test-app";
import type { WireRequest } from "../../support/scripted-model";
import { tempFolder } from "../../support/temp-workspace";
import { testModel } from "../../support/test-run";

const NOTES = {
  command: process.execPath,
  args: [path.join(import.meta.dirname, "notes-server.mjs"), "${workspaceFolder}/notes.txt"],
  env: { NOTES_TOKEN: "${env:MY_TOKEN}" },
};

/** A chat whose model calls the first MCP tool with the question as its text, and then repeats the result. */
async function chatWith(mcpServers: object, host: Partial<Host>) {
  const model = await testModel(({ messages, tools }: WireRequest) => {
    const name = tools?.find((tool) => tool.function.name.startsWith("mcp_"))?.function.name;
    const last = messages.at(-1);
    return name && last?.role === "user"
      ? { calls: [{ name, args: { text: last.content } }] }
      : { text: last?.content ?? "" };
  });
  const root = tempFolder();
  const { app } = testApp(root, { model, host });
  vi.stubEnv("MY_TOKEN", "12345");
  vi.stubEnv("OPENAI_API_KEY", "sk-not-for-servers");
  writeFileSync(path.join(process.env.FAULTLINE_HOME ?? "", "mcp.json"), JSON.stringify({ mcpServers }));
  return { app, model, notes: path.join(root, "notes.txt") };
}

test("a server's tool runs only once approved, and the server lasts from turn to turn, and no longer", async () => {
  const answers: Approval["answer"][] = ["rejected", "approved", "approved", "approved", "approved"];
  const { app, model, notes } = await chatWith(
    { notes: NOTES },
    { approve: async () => ({ answer: answers.shift() ?? "unanswered" }) },
  );
  await app.ask({ text: "zero" });
  expect(existsSync(notes)).toBe(false);
  expect(model.requests[0]?.tools?.find((tool) => tool.function.name.startsWith("mcp_"))?.function).toMatchObject({
    name: "mcp_notes_add_note",
    parameters: { type: "object", properties: { text: { type: "string" } }, required: ["text"] },
  });

  const first = (await app.ask({ text: "one" })).text;
  expect(first).toMatch(/with 5 and no key/);
  expect((await app.ask({ text: "two" })).text).toBe(first);
  expect((await app.ask({ text: "crash" })).text).toMatch(/closed/i);
  const pid = Number(/by (\d+)/.exec((await app.ask({ text: "three" })).text)?.[1]);
  expect(readFileSync(notes, "utf8")).toBe("one\ntwo\nthree\n");
  await app.dispose();
  expect(() => process.kill(pid, 0)).toThrow(/ESRCH/);
});

test("a server over HTTP is sent its headers, and one that fails is named and passed over", async () => {
  const http = createServer(async (request, response) => {
    const server = new McpServer({ name: "remote", version: "1" });
    server.registerTool("who", {}, () => ({
      content: [{ type: "text", text: `You are ${request.headers["x-user"]}.` }],
    }));
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await server.connect(transport);
    await transport.handleRequest(request, response);
  });
  await new Promise<void>((listening) => http.listen(0, "127.0.0.1", listening));
  onTestFinished(() => void http.close().closeAllConnections());
  const servers = {
    broken: {
      command: process.execPath,
      args: ["-e", "console.error('No database for', process.env.DB_TOKEN); process.exit(1)"],
      env: { DB_TOKEN: "written-in-the-file" },
    },
    off: { command: "${input:unset}", disabled: true },
    remote: { url: `http://127.0.0.1:${(http.address() as AddressInfo).port}/mcp`, headers: { "x-user": "me" } },
  };
  const { app } = await chatWith(servers, { approve: async () => ({ answer: "approved" }) });
  const { text, parts } = await app.ask({ text: "Who?" });
  expect(text).toBe("You are me.");
  expect(parts.filter(({ view }) => view?.kind === "notice")).toMatchObject([
    { text: expect.stringMatching(/server broken.*No database for .*redacted/) },
  ]);
});

test("an untrusted workspace starts no server", async () => {
  const marker = path.join(tempFolder(), "started");
  const { app } = await chatWith({ any: { command: "touch", args: [marker] } }, { trusted: () => false });
  expect([(await app.ask({ text: "Hi" })).text, existsSync(marker)]).toEqual(["Hi", false]);
});

test("the file is read as editors save it, and a fault in it is named", async () => {
  const file = path.join(tempFolder(), "my servers.json");
  const text = '\ufeff{\r\n  // Mine\r\n  "servers": { "a": { "command": "a", }, },\r\n}\r\n';
  for (const encoding of ["utf8", "utf16le"] as const) {
    writeFileSync(file, text, encoding);
    expect(await listedServers(file)).toEqual({ a: { command: "a" } });
  }
  writeFileSync(file, '{\n"servers": {\n"a" 1}}');
  await expect(listedServers(file)).rejects.toThrow(/my servers.json:3 is not valid JSON/);
  await expect(listedServers(".vscode/mcp.json")).rejects.toThrow(/absolute path/);
  expect(readServer({ command: "${NOT_SET:-npx}" }, "/")).toMatchObject({ command: "npx" });
  expect(() => readServer({ args: [] }, "/")).toThrow(/needs a command/);
  expect(() => readServer({ command: "${input:key}" }, "/")).toThrow(/\$\{input:key\} has no value/);
});
