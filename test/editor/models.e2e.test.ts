import { mkdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { afterAll, afterEach, beforeAll, expect, it } from "vitest";
import { wire } from "../model/wire";
import { type ScriptedModel, scriptedModel } from "../support/scripted-model";
import { type CodeServer, startCodeServer } from "./support/code-server";
import { eventually } from "./support/eventually";
import { Workbench } from "./support/workbench";

let server: CodeServer;
let editor: Workbench;
let proxy: ScriptedModel;
const inFolder = (name: string) => path.join(server.folder, name);
const inProvider = (name: string) => inFolder(`extensions/tests.model-provider-1.0.0/${name}`);

async function changeSettings(scope: "User" | "Machine", changes: object): Promise<void> {
  const file = inFolder(`data/${scope}/settings.json`);
  await writeFile(file, JSON.stringify({ ...JSON.parse(await readFile(file, "utf8")), ...changes }));
}

/** With its own chat on, VS Code puts another control where the workbench driver clicks. */
async function runCommand(title: string): Promise<void> {
  await editor.page
    .locator(".editor-group-container")
    .first()
    .click({ position: { x: 20, y: 100 } });
  await editor.page.keyboard.press("F1");
  await editor.page.locator(".quick-input-box input").fill(`>${title}`);
  await editor.pick(title);
}

async function toolsSeenByProvider(): Promise<{ names: string[]; text: string }> {
  await writeFile(inProvider("tools.json"), "");
  await runCommand("Use Faultline's Tools");
  const read = () => readFile(inProvider("tools.json"), "utf8");
  await eventually(read).toMatch(/}$/);
  return JSON.parse(await read());
}

beforeAll(async () => {
  server = await startCodeServer();
  await server.install("model-provider");
  // VS Code reads its proxy from either file, by `http.useLocalProxyConfiguration`, and never uses it for loopback.
  proxy = await scriptedModel(() => ({ text: "By way of the proxy." }));
  const proxied = { "http.proxy": new URL(proxy.baseUrl).origin };
  await changeSettings("User", { ...proxied, "chat.disableAIFeatures": false });
  await mkdir(inFolder("data/Machine"), { recursive: true });
  await writeFile(
    inFolder("data/Machine/settings.json"),
    JSON.stringify({ ...proxied, "http.useLocalProxyConfiguration": false }),
  );
  editor = await Workbench.open(server, await server.copyExamples());
  await editor.page.getByRole("tab", { name: "Faultline" }).click();
});

afterEach(({ task }) => (task.result?.state === "fail" ? editor.keepPicture(task.name) : undefined));
afterAll(() => Promise.all([server?.close(), proxy?.close()]));

it("chats through a model that another extension provides", async () => {
  const model = await wire([
    { json: { call: { name: "ready", input: {} } } },
    { json: { call: { name: "find_file", input: { pattern: "varint.c" } } } },
    { json: { text: "It is in sensor-log." } },
    { json: { blocked: "Out of quota" } },
  ]);
  await writeFile(inProvider("address"), model.url);
  await editor.chat.getByRole("main").getByRole("button", { name: "Select Model" }).click();
  await editor.pick("Relayed Model");
  await editor.notification("Faultline now uses Relayed Model").waitFor();

  await editor.send("Where is varint.c?");
  await editor.chat.getByText("It is in sensor-log.").waitFor();
  expect(model.requests[2]?.body).toMatchObject({
    tools: expect.arrayContaining(["read_file"]),
    messages: [
      { role: "User", parts: [expect.stringContaining("Faultline")] },
      { role: "User", parts: ["Where is varint.c?"] },
      { role: "Assistant", parts: [{ callId: "call_1", name: "find_file", input: { pattern: "varint.c" } }] },
      { role: "User", parts: [{ callId: "call_1", result: expect.stringContaining("sensor-log/varint.c") }] },
    ],
  });

  await editor.send("And now?");
  await editor.chat
    .getByRole("alert")
    .getByText(/Out of quota.*Select Model/)
    .waitFor();
  expect(model.requests).toHaveLength(4);
});

it("reaches a server through the editor's proxy", async () => {
  await changeSettings("Machine", {
    "faultline.model": "openai/far",
    "faultline.baseUrl": "http://model.invalid/v1",
  });
  await editor.chat.getByRole("button", { name: "far" }).waitFor();
  await editor.send("Hello");
  await editor.chat.getByText("By way of the proxy.").waitFor();
  expect(proxy.requests.at(-1)?.model).toBe("far");
});

it("offers its tools to the editor's agents, directly and as an MCP server", async () => {
  const { names, text } = await toolsSeenByProvider();
  expect(names).toEqual(expect.arrayContaining(["faultline_fuzz_function", "faultline_verify_module"]));
  expect(text).toContain("sensor_log_decode");

  await runCommand("MCP: List Servers");
  await editor.pick("Faultline");
  await editor.pick("Start Server");
  await eventually(async () => (await toolsSeenByProvider()).names).toContain("mcp_faultline_start_verification");
});
