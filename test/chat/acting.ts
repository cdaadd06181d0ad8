import { readFileSync } from "node:fs";
import path from "node:path";
import type { Approval, ApprovalRequest, Host } from "../../src/protocol/host";
import { testApp } from "../app/test-app";
import type { ScriptedReply } from "../support/scripted-model";
import { tempFolder } from "../support/temp-workspace";
import { testModel } from "../support/test-run";

export type Call = NonNullable<ScriptedReply["calls"]>[number];

export const edit = (file: string, oldText: string, newText: string): Call => ({
  name: "edit_file",
  args: { path: file, edits: [{ oldText, newText }] },
});
export const create = (file: string, content: string): Call => ({ name: "create_file", args: { path: file, content } });
export const command = (line: string, seconds?: number): Call => ({
  name: "run_command",
  args: { command: line, seconds },
});

/** A chat whose model makes whatever calls `act` is given, and whose user answers with `user.answer`. */
export async function actingChat(files: Parameters<typeof tempFolder>[0] | string, overrides: Partial<Host> = {}) {
  const root = typeof files === "string" ? files : tempFolder(files);
  let replies: ScriptedReply[] = [];
  const model = await testModel(() => replies.shift() ?? { text: "It is fixed." });
  const user = {
    asked: [] as ApprovalRequest[],
    answer: (_request: ApprovalRequest): Approval | Promise<Approval> => ({ answer: "approved" }),
  };
  const host = {
    settings: () => ({ model: "openai/scripted", baseUrl: model.baseUrl, fuzz: { time: 2 } }),
    approve: async (request: ApprovalRequest) => {
      user.asked.push(request);
      return user.answer(request);
    },
    ...overrides,
  };
  const { app, events } = testApp(root, { host });
  const session = { sessionId: undefined as string | undefined };

  async function say(text: string, ...script: ScriptedReply[]) {
    replies = script;
    const result = await app.ask({ text }, session);
    session.sessionId = result.sessionId;
    return result;
  }
  /** One turn of calls. `told` is what the model heard of each. */
  async function act(...calls: Call[]) {
    const result = await say("Do it", { calls });
    const results = model.requests.at(-1)?.messages.filter(({ role }) => role === "tool") ?? [];
    return { ...result, told: results.slice(-calls.length).map(({ content }) => content ?? "") };
  }
  const at = (file: string) => path.join(root, file);
  const read = (file: string) => readFileSync(at(file), "utf8");
  return { root, app, events, model, user, session, say, act, at, read };
}
