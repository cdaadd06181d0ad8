import path from "node:path";
import { callTool } from "../agent/tool";
import { runChat } from "../chat/run";
import { readingTools } from "../chat/tools/reading-tools";
import { CodeIndex } from "../code/code-index";
import { listModels } from "../model/providers";
import { type AskRequest, selectionLabel } from "../protocol/ask";
import type { Host } from "../protocol/host";
import type { AskResult } from "../protocol/results";
import { parseSettings } from "../protocol/settings";
import { RunQueue } from "../run/queue";
import { SavedRuns } from "../run/saved-runs";
import type { EventListener, Session } from "../session/session";
import { SessionStore } from "../session/store";
import { readToolOutput, Stream } from "../session/stream";
import { homeFolder } from "../workspace/locations";
import { Workspace } from "../workspace/workspace";
import type { App, RunOptions } from "./api";
import { resumeRun, resumeVerify, startFuzz, startVerify } from "./jobs";
import { tryModel } from "./model-choice";
import { type Services, startRun } from "./runner";

function startChat(services: Services, given: AskRequest, { sessionId }: RunOptions): Promise<AskResult> {
  const { workspace } = services;
  const { text } = given;
  const selection = given.selection && {
    ...given.selection,
    file: workspace.relative(workspace.absolute(given.selection.file)),
  };
  return startRun<Omit<AskResult, "sessionId" | "model" | "usage"> & { outcome?: never }>(services, {
    mode: "chat",
    title: text,
    userText: selection ? `${text}\n\n${selectionLabel(selection)}` : text,
    sessionId,
    async work(run) {
      const answer = await runChat(run, { text, selection });
      const { parts, messages } = run.stream.session.state;
      const replied = [...parts.values()].filter(
        (part) => part.runId === run.id && messages.get(part.messageId)?.role === "assistant",
      );
      return { ...answer, parts: replied };
    },
  });
}

export function createApp(host: Host): App {
  const listeners = new Set<EventListener>();
  const workspace = new Workspace(host);
  const code = new CodeIndex(workspace);
  const queue = new RunQueue();
  const savedRuns = new SavedRuns(workspace);
  const store = new SessionStore(path.join(homeFolder(), "sessions"), workspace.root, (event) => {
    for (const listener of listeners) listener(event);
  });
  const services: Services = { host, workspace, code, store, queue, savedRuns };
  const openSession = (id: string): Promise<Session> => queue.live(id) ?? store.open(id);

  return {
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    fuzz: (request, options = {}) => startFuzz(services, request, options),
    verify: (request, options = {}) => (options.resume ? resumeVerify : startVerify)(services, request, options),
    ask: (request, options = {}) => startChat(services, request, options),
    tool(name, args) {
      // The reading tools write no Parts, so this session never reaches the disk.
      const session = store.create(name);
      const stream = new Stream(session, { runId: session.id, messageId: session.id });
      return queue.add(
        session.id,
        async () => session,
        (_session, signal) => callTool(readingTools, { name, arguments: args }, services, { signal, stream }),
      );
    },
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
    resume: (runId) => resumeRun(services, runId),
    stop: (sessionId) => queue.stop(sessionId),
    sessions: () => store.list(),
    session: async (id) => (await openSession(id)).snapshot(),
    toolOutput: async (sessionId, childId) => readToolOutput(await openSession(sessionId), childId),
    async targets(file, mode) {
      const kinds = mode === "fuzz" ? ["function", "method"] : ["module"];
      const symbols = (await code.symbolsIn(workspace.existing(file))).filter(({ kind }) => kinds.includes(kind));
      return symbols.map(({ qualifiedName, line, endLine }) => ({ name: qualifiedName, line, endLine }));
    },
    listModels,
    tryModel: async (config, signal) => tryModel(config, parseSettings(host.settings()), signal),
    async dispose() {
      await queue.stop();
      await code.dispose();
    },
  };
}
