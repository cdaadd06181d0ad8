import { onTestFinished, vi } from "vitest";
import { createApp } from "../../src/app";
import type { SessionEvent } from "../../src/protocol/events";
import type { Host } from "../../src/protocol/host";
import type { ScriptedModel } from "../support/scripted-model";
import { tempFolder } from "../support/temp-workspace";
import { testHost } from "../support/test-run";

/** The app on a workspace, with a home of its own. */
export function testApp(
  root: string,
  options: { model?: ScriptedModel; contextTokens?: number; host?: Partial<Host> } = {},
) {
  vi.stubEnv("FAULTLINE_HOME", tempFolder());
  const { model, contextTokens } = options;
  const settings = () => ({ contextTokens, ...(model && { model: "openai/scripted", baseUrl: model.baseUrl }) });
  const app = createApp(testHost(root, { settings, ...options.host }));
  const events: SessionEvent[] = [];
  app.subscribe((event) => events.push(event));
  onTestFinished(async () => {
    await app.dispose();
    vi.unstubAllEnvs();
  });
  return { app, events };
}
