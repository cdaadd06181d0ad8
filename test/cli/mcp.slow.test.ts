import { cpSync, existsSync, writeFileSync } from "node:fs";
import path from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, onTestFinished, test, vi } from "vitest";
import { assetPath } from "../../src/workspace/locations";
import { tempFolder } from "../support/temp-workspace";

const STAGES = `
stage:
  - name: notes
    desc: Take notes
    reference_files: [README.md]
    output_files: ["{OUT}/notes.md"]
  - name: review
    desc: Ask the user
    checker: [{ clss: HumanChecker }]
`;

function example(name: string): string {
  const root = tempFolder();
  cpSync(assetPath("examples", name), root, { recursive: true });
  return root;
}

async function connect(cwd: string) {
  const client = new Client({ name: "tests", version: "1" }, { capabilities: { elicitation: {} } });
  const env = { PATH: process.env.PATH ?? "", FAULTLINE_HOME: tempFolder() };
  const args = [assetPath("dist/cli.js"), "mcp"];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd, env, stderr: "ignore" }));
  onTestFinished(() => client.close());
  const call = async (name: string, given: Record<string, unknown> = {}, options = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: given }, undefined, {
      timeout: 300_000,
      ...options,
    });
    return { ok: !isError, text: (content as { text: string }[])[0]?.text };
  };
  return { client, call };
}

const said = (ok: boolean, text: RegExp) => ({ ok, text: expect.stringMatching(text) });

test("an outside agent reads code, finds a bug and replays it, and gets no secret", async () => {
  const root = example("sensor-log");
  writeFileSync(path.join(root, ".env"), "CANARY=yellow-bird\n");
  const { client, call } = await connect(root);
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(
    expect.arrayContaining(["semantic_search", "fuzz_function", "CurrentTips", "Complete"]),
  );
  expect(tools.filter(({ name }) => /^(edit_file|run_command)$/.test(name))).toEqual([]);

  expect(await call("call_chain", { methodName: "extend_label", direction: "callers" })).toEqual(
    said(true, /sensor_log_decode/),
  );
  expect((await call("read_file", { path: ".env" })).ok).toBe(false);
  expect((await call("grep_file", { pattern: "CANARY" })).text).not.toContain("yellow-bird");
  expect(await call("read_file", {})).toEqual(said(false, /arguments are wrong/));
  expect(await call("run_command", { command: "true" })).toEqual(said(false, /no tool "run_command"/));

  const fuzzed = await call("fuzz_function", { file: "sensor_log.c", function: "sensor_log_decode" });
  expect(fuzzed).toEqual(said(true, /confirmed stack-buffer-overflow/));
  const dir = /dir: (\S+)\)/.exec(fuzzed.text ?? "")?.[1];
  expect(await call("replay_finding", { dir })).toEqual(said(true, /still fails/));
});

test("a long call reports progress, and a cancel ends it and leaves the server working", async () => {
  const root = tempFolder();
  writeFileSync(path.join(root, "a.c"), "int first(const char *text) { return text[0]; }\n");
  const { call } = await connect(root);
  const controller = new AbortController();
  const options = { signal: controller.signal, onprogress: () => controller.abort("Enough") };
  await expect(call("fuzz_function", { file: "a.c", seconds: 3000 }, options)).rejects.toThrow(/Enough/);
  expect(await call("find_file", { pattern: "a.c" })).toEqual(said(true, /a\.c/));
});

test("an outside agent drives a verification under the checkers, and only its user can approve", async () => {
  const root = example("token-bucket");
  writeFileSync(path.join(root, "stages.yaml"), STAGES);
  const start = { source: "token_bucket.sv", config: "stages.yaml" };
  const first = await connect(root);
  expect(await first.call("Complete")).toEqual(said(false, /start_verification first/));
  expect(await first.call("start_verification", start)).toEqual(said(true, /Take notes/));
  expect(await first.call("start_verification", start)).toEqual(said(false, /is open/));
  expect(await first.call("Complete")).toEqual(said(false, /README.md|notes.md/));
  expect((await first.call("WriteTextFile", { path: "token_bucket.sv", content: "" })).ok).toBe(false);
  await first.call("ReadTextFile", { path: "README.md" });
  await first.call("WriteTextFile", { path: "verification/token_bucket/notes.md", content: "Notes" });
  expect(await first.call("Complete")).toEqual(said(true, /Ask the user/));
  await first.client.close();

  const { client, call } = await connect(root);
  const user = vi
    .fn()
    .mockReturnValueOnce({ action: "accept", content: { approve: false, comment: "Mention the drain" } });
  client.setRequestHandler(ElicitRequestSchema, user.mockReturnValue({ action: "accept", content: { approve: true } }));
  expect(await call("start_verification", { ...start, resume: true })).toEqual(said(true, /Ask the user/));
  expect(await call("Complete")).toEqual(said(true, /Mention the drain/));
  expect(await call("Complete")).toEqual(said(true, /has ended/));
  const result = JSON.parse((await call("finish_verification")).text ?? "");
  expect(result.stages.map(({ status }: { status: string }) => status)).toEqual(["completed", "completed"]);
  expect([user.mock.calls.length, existsSync(path.join(root, result.report))]).toEqual([2, true]);
});
