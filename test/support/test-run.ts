import path from "node:path";
import { onTestFinished } from "vitest";
import { FileCheckpointer } from "../../src/agent/checkpointer";
import { emptyUsage } from "../../src/agent/generate";
import { CodeIndex } from "../../src/code/code-index";
import { createModel } from "../../src/model/providers";
import { NO_SANDBOX } from "../../src/process/sandbox";
import { surveyWorkspace } from "../../src/process/sandbox/confinement";
import { CancelledError } from "../../src/protocol/errors";
import type { SessionEvent } from "../../src/protocol/events";
import type { Host } from "../../src/protocol/host";
import type { Part } from "../../src/protocol/parts";
import { parseSettings } from "../../src/protocol/settings";
import type { RunContext } from "../../src/run/context";
import { newId } from "../../src/session/session";
import { SessionStore } from "../../src/session/store";
import { Stream } from "../../src/session/stream";
import { Workspace } from "../../src/workspace/workspace";
import { type ScriptedModel, scriptedModel } from "./scripted-model";
import { tempFolder } from "./temp-workspace";

export function testHost(root: string, overrides: Partial<Host> = {}): Host {
  return {
    roots: [root],
    trusted: () => true,
    settings: () => ({}),
    apiKey: async () => undefined,
    approve: async () => ({ answer: "unanswered" }),
    ...overrides,
  };
}

/** A scripted model that is closed when the test ends. */
export async function testModel(script: Parameters<typeof scriptedModel>[0]): Promise<ScriptedModel> {
  const server = await scriptedModel(script);
  onTestFinished(() => server.close());
  return server;
}

export interface TestRunOptions {
  model?: ScriptedModel;
  settings?: unknown;
  host?: Partial<Host>;
  /** Carry on this earlier run. */
  resume?: RunContext;
  onEvent?(event: SessionEvent): void;
}

export type TestRun = RunContext & { events: SessionEvent[]; parts(): Part[]; cancel(): void };

/** A run's context over real parts, for testing a mode without the app. */
export function testRun(root: string, options: TestRunOptions = {}): TestRun {
  const host = testHost(root, options.host);
  const workspace = new Workspace(host);
  const settings = parseSettings(options.settings ?? {});
  const events: SessionEvent[] = [];
  const session = new SessionStore(tempFolder(), root, (event) => {
    events.push(event);
    options.onEvent?.(event);
  }).create("test");
  const id = options.resume?.id ?? newId();
  const dir = workspace.statePath("runs", id);
  const code = new CodeIndex(workspace);
  const controller = new AbortController();
  const cancel = () => controller.abort(new CancelledError());
  onTestFinished(async () => {
    cancel();
    session.flush();
    await code.dispose();
  });
  const config = options.model && { model: "openai/scripted", baseUrl: options.model.baseUrl };
  return {
    id,
    dir,
    resumed: Boolean(options.resume),
    checkpointer: new FileCheckpointer(path.join(dir, "checkpoint.json")),
    workspace,
    code,
    host,
    settings,
    model: config && createModel(config, settings.contextTokens),
    stream: new Stream(session, { runId: id, messageId: "reply" }),
    usage: emptyUsage(),
    signal: controller.signal,
    sandbox: settings.sandbox && {
      survey: () => surveyWorkspace(workspace, Boolean(config)),
      allowUnconfined: () => Promise.reject(new Error(NO_SANDBOX)),
    },
    events,
    parts: () => [...session.state.parts.values()],
    cancel,
  };
}
