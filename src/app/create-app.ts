import path from "node:path";
import { McpServers } from "../chat/mcp/servers";
import { CodeIndex } from "../code/code-index";
import { listModels } from "../model/providers";
import type { Host } from "../protocol/host";
import { RunQueue } from "../run/queue";
import { SavedRuns } from "../run/saved-runs";
import type { EventListener } from "../session/session";
import { SessionStore } from "../session/store";
import { homeFolder } from "../workspace/locations";
import { Workspace } from "../workspace/workspace";
import type { App } from "./api";
import { campaignApi, resumeCampaign } from "./campaigns";
import { chatApi } from "./chat";
import { cleanApi } from "./clean";
import { exportApi } from "./export";
import { findingActionsApi } from "./finding-actions";
import { gradeApi } from "./grade";
import { indexApi } from "./index-workspace";
import { resumeRun, resumeVerify, startFuzz, startVerify } from "./jobs";
import { tryModel } from "./model-choice";
import { replayApi } from "./replay";
import { rtlTestsApi } from "./rtl-tests";
import type { Services } from "./runner";
import { sessionsApi } from "./sessions";
import { createToolbox } from "./toolbox";
import { waiveApi } from "./waive";
import { waveformsApi } from "./waveforms";

export function createApp(host: Host): App {
  const listeners = new Set<EventListener>();
  const workspace = new Workspace(host);
  const code = new CodeIndex(workspace);
  const mcp = new McpServers();
  const queue = new RunQueue();
  const savedRuns = new SavedRuns(workspace);
  const store = new SessionStore(path.join(homeFolder(), "sessions"), workspace.root, (event) => {
    for (const listener of listeners) listener(event);
  });
  const services: Services = { host, workspace, code, mcp, store, queue, savedRuns };
  const chat = chatApi(services);

  return {
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    fuzz: (request, options = {}) => startFuzz(services, request, options),
    verify: (request, options = {}) => (options.resume ? resumeVerify : startVerify)(services, request, options),
    ...campaignApi(services),
    ...chat,
    ...cleanApi(services),
    ...exportApi(services),
    ...findingActionsApi(services),
    ...gradeApi(services),
    ...indexApi(services),
    ...replayApi(services),
    ...rtlTestsApi(services),
    ...sessionsApi(services),
    ...waiveApi(services),
    ...waveformsApi(services),
    async resumableRuns() {
      const runs = await savedRuns.resumable();
      return runs.map(({ id, job, title, sessionId, startedAt }) => ({
        id,
        mode: job.mode,
        title,
        sessionId,
        startedAt,
      }));
    },
    resume: async (runId) => (await resumeCampaign(services, runId)) ?? resumeRun(services, runId),
    stop: (sessionId) => queue.stop(sessionId),
    async targets(file, mode) {
      const kinds = mode === "fuzz" ? ["function", "method"] : ["module"];
      const symbols = (await code.symbolsIn(workspace.existing(file))).filter(({ kind }) => kinds.includes(kind));
      return symbols.map(({ qualifiedName, line, endLine }) => ({ name: qualifiedName, line, endLine }));
    },
    toolbox: () => createToolbox(services, chat),
    listModels,
    tryModel: (config, signal) => tryModel(host, config, signal),
    async dispose() {
      await queue.stop();
      await Promise.all([code.dispose(), mcp.close()]);
    },
  };
}
