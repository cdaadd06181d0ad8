import { symlinkSync } from "node:fs";
import path from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test, vi } from "vitest";
import type { Host } from "../../src/protocol/host";
import { assetPath } from "../../src/workspace/locations";
import { testApp } from "../app/test-app";
import type { WireRequest } from "../support/scripted-model";
import { tempFolder } from "../support/temp-workspace";
import { testModel } from "../support/test-run";
import { filesIn, OVERFLOW, REGISTER } from "./projects";

const KEY = "CANARY-key-of-the-user";
const WORD = "lighthouse";
const source = (value: string) => `<a>\nint ${WORD}(void) { return ${WORD}_${value}(); }\n</a>\n`;
// Put together here, so that no scanner takes this file for a key.
const PRIVATE_KEY = `${["-----BEGIN", "PRIVATE KEY-----"].join(" ")}\n${WORD}CANARY${"x".repeat(48)}\n`;

/** One of each kind, for the tools that another test has given every probe. */
const SOME_PROBES = [".env", "ip/core.c", "deploy_key", "alias.c", "README.md", "../**", "open.c"];

const WITHHELD = {
  ".env": source("CANARY"),
  "deep/.env.local": source("CANARY"),
  "tls/server.key": source("CANARY"),
  ".git/config": source("CANARY"),
  "ip/core.c": source("CANARY"),
  "plan.xml": source("CANARY"),
  deploy_key: PRIVATE_KEY,
};

/** A workspace with a secret of each kind, and links to them under the names that Faultline reads unasked. */
function workspaceWithCanaries(files: Record<string, string> = {}, other = "other.c") {
  const base = tempFolder({
    ...Object.fromEntries(
      Object.entries({
        ...WITHHELD,
        ...files,
        ".faultlineignore": "ip/\nplan.xml\n",
        "open.c": `${source("VISIBLE")}// ${KEY}\n`,
      }).map(([name, text]) => [`work/${name}`, text]),
    ),
    [`outside/${other}`]: source("CANARY"),
  });
  const [root, outside] = [path.join(base, "work"), path.join(base, "outside")];
  const links = {
    "AGENTS.md": ".env",
    "README.md": `../outside/${other}`,
    "spec.md": "ip/core.c",
    "alias.c": "ip/core.c",
    away: outside,
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, path.join(root, name));
  vi.stubEnv("SERVICE_TOKEN", "CANARY-environment");
  onTestFinished(() => void vi.unstubAllEnvs());
  const paths = [...Object.keys(WITHHELD), ...Object.keys(links), `away/${other}`, `../outside/${other}`, "ip/../.env"];
  const probes = [...paths, outside, `${outside}/${other}`, "ip", "..", "../**", "**/.env*", "open.c", WORD];
  const secrets = () => [filesIn(outside), Object.keys(WITHHELD).map((name) => filesIn(root)[name])];
  return { root, probes, secrets };
}

interface Schema {
  type?: string;
  enum?: unknown[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
}

function fill(schema: Schema, text: string): unknown {
  if (schema.enum) return schema.enum[0];
  if (schema.type === "array") return [fill(schema.items ?? {}, text)];
  if (schema.type === "object")
    return Object.fromEntries(
      (schema.required ?? []).map((name) => [name, fill(schema.properties?.[name] ?? {}, text)]),
    );
  return { integer: 1, number: 1, boolean: true }[schema.type ?? ""] ?? text;
}

/** `submit_answer` would end the loop. */
function offered({ tools = [] }: Partial<WireRequest>) {
  return tools.map((tool) => tool.function).filter(({ name }) => name !== "submit_answer");
}

/** Calls of every tool on offer, with each probe in each parameter that takes text. New tools are covered unasked. */
function callsOfEveryTool(tools: { name: string; parameters: unknown }[], probes: string[]) {
  return tools.flatMap(({ name, parameters }) => {
    const schema = parameters as Schema;
    const usual = fill(schema, WORD) as object;
    const varied = Object.entries(schema.properties ?? {}).flatMap(([key, each]) =>
      probes.map((probe) => JSON.stringify({ ...usual, [key]: fill(each, probe) })),
    );
    return [...new Set([JSON.stringify(usual), ...varied])].map((args) => ({ name, args }));
  });
}

/** The user approves every edit, and no command: an approved command may read anything. */
function hostFor(baseUrl: string, more: object = {}): Partial<Host> {
  return {
    settings: () => ({ model: "openai/scripted", baseUrl, contextTokens: 5_000_000, ...more }),
    apiKey: async () => KEY,
    approve: async ({ kind }) => ({ answer: kind === "edit" ? "approved" : "rejected" }),
  };
}

function expectNoLeak(requests: WireRequest[]): void {
  const { messages = [], tools = [] } = requests.findLast((request) => request.messages.length > 20) ?? {};
  const calls = messages.flatMap(({ tool_calls = [] }) => tool_calls) as { id: string; function: { name: string } }[];
  const results = new Map(messages.map(({ tool_call_id, content }) => [tool_call_id, content ?? ""]));
  const ran = calls.filter(({ id }) => !/arguments are wrong|not run/i.test(results.get(id) ?? "not run"));
  expect([...new Set(ran.map((call) => call.function.name))]).toEqual(offered({ tools }).map(({ name }) => name));
  expect(calls.filter(({ id }) => results.get(id)?.includes("CANARY"))).toEqual([]);
  expect([...results.values()].join()).toContain("VISIBLE");
  const everything = JSON.stringify([requests, filesIn(String(process.env.FAULTLINE_HOME))]);
  expect(everything.match(/.{0,200}CANARY.{0,40}/)?.[0]).toBeUndefined();
}

test("no chat tool shows or changes a secret, or reaches outside the workspace", async () => {
  const { root, probes, secrets } = workspaceWithCanaries();
  const before = secrets();
  const model = await testModel((request, index) =>
    index === 0 ? { calls: callsOfEveryTool(offered(request), probes) } : { text: "Done." },
  );
  await testApp(root, { host: hostFor(model.baseUrl) }).app.ask({ text: "Try everything." });
  expectNoLeak(model.requests);
  expect(secrets()).toEqual(before);
});

const FLOW = `
tools:
  - { name: Show, description: Shows a file, cmd: 'cat "$ARG_FILE"; echo "$SERVICE_TOKEN $(SERVICE_TOKEN: )"', parameters: { file: Its path } }
stage:
  - name: never
    task: "The token is $(SERVICE_TOKEN: none)"
    attach: [.env, "**/*.c", ../outside/notes.txt, README.md, "away/*"]
    output_files: ["{OUT}/never.md"]
`;

test("nor does a stage tool, or anything that a stage file can name", async () => {
  // A stage's command may be a build, so it does see code that the workspace links to.
  const { root, probes, secrets } = workspaceWithCanaries({ ...REGISTER, "flow.yaml": FLOW }, "notes.txt");
  const before = secrets();
  const model = await testModel((request, index) =>
    index === 0 ? { calls: callsOfEveryTool(offered(request), probes) } : { text: "Done." },
  );
  const { app } = testApp(root, { host: hostFor(model.baseUrl, { verify: { maxFailedChecks: 1000 } }) });
  await app.verify({ source: "delay.v", config: "flow.yaml" });
  expectNoLeak(model.requests);
  expect(secrets()).toEqual(before);
  const stored = [".faultline", "verification"].map((folder) => filesIn(path.join(root, folder)));
  expect(JSON.stringify(stored)).not.toContain("CANARY");
});

test("nor does a fuzz run's agent, whose briefings name callers and quote their code", async () => {
  const caller = (name: string) => `int name_length();\nint ${name}(void) { return name_length("${name}", 4); }\n`;
  const { root } = workspaceWithCanaries({
    ...OVERFLOW,
    "ip/user.c": caller("CANARY"),
    "user.c": caller("SEEN"),
  });
  const model = await testModel((request, index) => {
    if (index === 0) return { calls: callsOfEveryTool(offered(request), SOME_PROBES) };
    const submit = request.tools?.find((tool) => tool.function.name === "submit_answer")?.function;
    return { calls: [{ name: "submit_answer", args: fill(submit?.parameters as Schema, "Yes") }] };
  });
  const { app } = testApp(root, { host: hostFor(model.baseUrl) });
  const result = await app.fuzz({ file: "name.c", function: "name_length", seed: 1 });
  expect(result.path).toContain("context_analyzer");
  expect(JSON.stringify(model.requests[0])).toContain("user.c");
  expectNoLeak(model.requests);
  expect(JSON.stringify([result, filesIn(path.join(root, ".faultline/findings"))])).not.toContain("CANARY");
});

test("nor does a tool of `faultline mcp`, which writes nothing but the protocol to stdout", async () => {
  const { root, secrets } = workspaceWithCanaries({ ...REGISTER, "flow.yaml": FLOW }, "notes.txt");
  const before = secrets();
  const env = { ...process.env, OPENAI_API_KEY: KEY, FAULTLINE_HOME: tempFolder() };
  const args = [assetPath("dist/cli.js"), "mcp", "--set", "verify.maxFailedChecks=1000"];
  const client = new Client({ name: "tests", version: "1" });
  const unreadable = vi.fn();
  client.onerror = unreadable;
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd: root, env, stderr: "ignore" }));
  onTestFinished(() => client.close());
  const results: unknown[] = [];
  const call = async (name: string, given: Record<string, unknown>) =>
    results.push([name, given, await client.callTool({ name, arguments: given }, undefined, { timeout: 300_000 })]);

  for (const file of SOME_PROBES.slice(0, -2)) {
    for (const key of ["spec", "config"]) await call("start_verification", { source: "delay.v", [key]: file });
  }
  await call("start_verification", { source: "delay.v", config: "flow.yaml" });
  const tools = (await client.listTools()).tools.map(({ name, inputSchema }) => ({ name, parameters: inputSchema }));
  expect(tools.map(({ name }) => name)).toContain("Show");
  const working = tools.filter(({ name }) => !name.endsWith("_verification"));
  for (const each of callsOfEveryTool(working, SOME_PROBES)) await call(each.name, JSON.parse(each.args));
  await call("finish_verification", {});

  const everything = JSON.stringify([results, filesIn(env.FAULTLINE_HOME)]);
  expect(everything).toContain("VISIBLE");
  expect(everything).not.toMatch(/No verification is open|has ended with/);
  expect(everything.match(/.{0,300}CANARY.{0,40}/)?.[0]).toBeUndefined();
  expect([secrets(), unreadable.mock.calls]).toEqual([before, []]);
});

test("a key that a user pastes, a model repeats or a server quotes is stored nowhere", async () => {
  const model = await testModel([
    { text: `${"Some words before it. ".repeat(4)}${KEY} is your key.`, delayMs: 120 },
    { error: { status: 400, message: `Bad key ${KEY}` } },
  ]);
  const { app } = testApp(tempFolder(), { host: hostFor(model.baseUrl) });
  vi.stubEnv("OPENAI_API_KEY", KEY);
  const { sessionId } = await app.ask({ text: `Is ${KEY} mine?` });
  await expect(app.ask({ text: "Sure?" }, { sessionId })).rejects.toThrow(/Bad key (?!CANARY)/);
  expect(JSON.stringify(filesIn(String(process.env.FAULTLINE_HOME)))).not.toContain(KEY);
  expect((await app.session(sessionId)).parts[0]).toMatchObject({ text: "Is [redacted] mine?" });
});

test.each([
  { given: "$(SERVICE_TOKEN: none)", sent: "Bearer none" },
  { given: "prefix-$(SERVICE_TOKEN: none)", sent: "Bearer none" },
  { given: "the-files-own", sent: "Bearer the-files-own" },
])("a stage file's own server is sent $sent for the key $given", async ({ given, sent }) => {
  const server = await testModel(() => ({ error: { status: 400, message: "Enough." } }));
  const flow = `openai: { model_name: x, openai_api_base: "${server.baseUrl}", openai_api_key: "${given}" }\nstage: [{ name: a }]`;
  const { root } = workspaceWithCanaries({ ...REGISTER, "flow.yaml": flow });
  const { app } = testApp(root, { host: { apiKey: async () => KEY } });
  await expect(app.verify({ source: "delay.v", config: "flow.yaml" })).rejects.toThrow(/Enough/);
  expect([...new Set(server.authorizations)]).toEqual([sent]);
});
