import path from "node:path";
import { FileCheckpointer } from "../../../src/agent/checkpointer";
import { emptyUsage } from "../../../src/agent/generate";
import { chooseSandbox } from "../../../src/app/sandbox";
import { CodeIndex } from "../../../src/code/code-index";
import type { Host } from "../../../src/protocol/host";
import { parseSettings } from "../../../src/protocol/settings";
import type { RunContext } from "../../../src/run/context";
import { newId } from "../../../src/session/session";
import { SessionStore } from "../../../src/session/store";
import { Stream } from "../../../src/session/stream";
import { Workspace } from "../../../src/workspace/workspace";

/** A run with no model and the default settings, whose parts the benchmark can also call one by one. */
export async function runContext(root: string): Promise<RunContext & { close(): Promise<void> }> {
  const approve = async () => ({ answer: "unanswered" as const });
  const host: Host = {
    roots: [root],
    trusted: () => true,
    settings: () => ({}),
    apiKey: async () => undefined,
    approve,
  };
  const [workspace, id, { signal }] = [new Workspace(host), newId(), new AbortController()];
  const dir = workspace.statePath("runs", id);
  const session = new SessionStore(workspace.statePath("sessions"), root, () => {}).create("benchmark");
  const code = new CodeIndex(workspace);
  return {
    ...{ id, dir, host, workspace, signal, resumed: false, model: undefined, usage: emptyUsage() },
    checkpointer: new FileCheckpointer(path.join(dir, "checkpoint.json")),
    code,
    async close() {
      session.flush();
      await code.dispose();
    },
    settings: parseSettings({}),
    stream: new Stream(session, { runId: id, messageId: "reply" }),
    sandbox: await chooseSandbox({ host, workspace }, { forModel: false, signal }),
  };
}
