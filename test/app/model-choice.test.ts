import { expect, test } from "vitest";
import { chooseModel, tryModel } from "../../src/app/model-choice";
import { parseSettings } from "../../src/protocol/settings";
import { ask, wire } from "../model/wire";
import { tempFolder } from "../support/temp-workspace";
import { testHost, testModel } from "../support/test-run";
import { testApp } from "./test-app";

const host = testHost("/", { apiKey: async () => "users-key" });
const { signal } = new AbortController();

test.each([
  { settings: {}, file: ["model", "baseUrl"], name: "from-file", server: "file", key: "none" },
  { settings: {}, file: ["model", "baseUrl", "apiKey"], name: "from-file", server: "file", key: "files-key" },
  { settings: { model: "openai/mine" }, file: ["baseUrl"], name: "mine", server: "file", key: "none" },
  {
    settings: { model: "openai/mine" },
    file: ["model", "baseUrl", "apiKey"],
    name: "mine",
    server: "user",
    key: "users-key",
  },
])("settings come before a stage file, and the user's key stays with their server (%#)", async (row) => {
  const servers = { user: await testModel([{ text: "Hi" }]), file: await testModel([{ text: "Hi" }]) };
  const offered = { model: "openai/from-file", baseUrl: servers.file.baseUrl, apiKey: "files-key" };
  const fromFile = Object.fromEntries(Object.entries(offered).filter(([key]) => row.file.includes(key)));
  const settings = parseSettings({ ...row.settings, ...(row.server === "user" && { baseUrl: servers.user.baseUrl }) });
  const model = await chooseModel(host, settings, fromFile, () => {});
  await model?.generate({ system: "", messages: [], tools: [] }, () => {}, signal);
  expect(servers[row.server as "user" | "file"]).toMatchObject({
    requests: [{ model: row.name }],
    authorizations: [`Bearer ${row.key}`],
  });
});

test("a stage file cannot forward the user's key to its own server", async () => {
  const server = await testModel([{ text: "Hi" }]);
  const notices: string[] = [];
  const file = { model: "openai/x", baseUrl: server.baseUrl, apiKey: "users-key" };
  const model = await chooseModel(host, parseSettings({}), file, (text) => notices.push(text));
  await model?.generate({ system: "", messages: [], tools: [] }, () => {}, signal);
  expect([server.authorizations, notices]).toEqual([["Bearer none"], [expect.stringContaining("OPENAI_BASE_URL")]]);
});

test("none overrules a stage file", async () => {
  expect(
    await chooseModel(host, parseSettings({ model: "none" }), { model: "openai/x", apiKey: "k" }, () => {}),
  ).toBeUndefined();
});

test("a model is fit to choose only if it calls a tool", async () => {
  const { baseUrl } = await testModel([{ calls: [{ name: "ready" }] }, { text: "I am ready!" }]);
  const attempt = () => tryModel(host, { model: "openai/x", baseUrl }, signal);
  await attempt();
  await expect(attempt()).rejects.toThrow(/without calling the tool/);
});

test("a mode may have a model of its own, and a turn stops at its budget", async () => {
  const server = await testModel((_request, index) => ({
    calls: [{ name: "find_file", args: { pattern: `${index}` } }],
  }));
  const settings = {
    model: "none",
    models: { chat: "openai/small" },
    baseUrl: server.baseUrl,
    budget: { requests: 3 },
  };
  const { app } = testApp(tempFolder(), { host: { settings: () => settings } });
  await expect(app.ask({ text: "Look" })).rejects.toThrow(/budget of 3 requests.*faultline\.budget\.requests/);
  expect(server.requests.map(({ model }) => model)).toEqual(["small", "small", "small"]);

  Object.assign(settings, { budget: { requests: 0, tokens: 100 } });
  await expect(app.ask({ text: "Look" })).rejects.toThrow(/budget of 100 tokens/);
  expect(server.requests).toHaveLength(4);
});

test("a stage file's server and key are not used for another provider's model", async () => {
  const [users, files] = [await wire([]), await wire([])];
  const settings = parseSettings({ model: "anthropic/m", anthropicBaseUrl: users.url });
  const model = await chooseModel(host, settings, { baseUrl: files.url, apiKey: "files-key" }, () => {});
  await expect(model && ask(model)).rejects.toThrow(/does not serve/);
  expect([users.requests[0]?.headers.authorization, files.requests]).toEqual(["Bearer users-key", []]);
});

test("an editor's model is named as such on the command line", async () => {
  await expect(chooseModel(host, parseSettings({ model: "vscode/a/b" }), undefined, () => {})).rejects.toThrow(
    /only inside VS Code/,
  );
});
