import { FileCheckpointer } from "../agent/checkpointer";
import { emptyUsage } from "../agent/generate";
import type { McpServers } from "../chat/mcp/servers";
import type { CodeIndex } from "../code/code-index";
import { withBudget } from "../model/budget";
import { UserError } from "../protocol/errors";
import type { Mode } from "../protocol/events";
import type { Outcome } from "../protocol/findings";
import type { Host } from "../protocol/host";
import { escapeMarkdown } from "../protocol/markdown";
import type { RunFacts } from "../protocol/results";
import { type ModelConfig, parseSettings } from "../protocol/settings";
import type { RunContext } from "../run/context";
import { SESSION_BUSY, withRunEvents } from "../run/lifecycle";
import type { RunQueue } from "../run/queue";
import type { SavedRuns } from "../run/saved-runs";
import { newId } from "../session/session";
import type { SessionStore } from "../session/store";
import type { Workspace } from "../workspace/workspace";
import { chooseModel, NO_MODEL } from "./model-choice";
import { chooseSandbox } from "./sandbox";

/** The long-lived parts of one app. */
export interface Services {
  host: Host;
  workspace: Workspace;
  code: CodeIndex;
  mcp: McpServers;
  store: SessionStore;
  queue: RunQueue;
  savedRuns: SavedRuns;
}

export interface RunOptions {
  /** The session to add to. Without it the run starts a new one, whose id comes with its first event. */
  sessionId?: string | undefined;
  /** Stops the run, and any others in its session. */
  signal?: AbortSignal | undefined;
  /** An agent outside Faultline reads what the run prints, so it is kept from all that a model is. */
  outside?: boolean | undefined;
  /** Works by rule, whatever model is set. */
  byRule?: boolean | undefined;
}

export interface RunPlan<T> extends RunOptions {
  mode: Mode;
  title: string;
  userText: string;
  /** The id of the run to carry on. */
  resumes?: string | undefined;
  /** Checks the request before a model is chosen, and returns what the request's own files say of the model. */
  prepare?(notify: (text: string) => void): Promise<Partial<ModelConfig> | undefined>;
  work(run: RunContext): Promise<T>;
}

/** Queues a run in its session, builds its context, and adds to its result what every result carries. */
export function startRun<T extends object & { outcome?: Outcome }>(
  services: Services,
  plan: RunPlan<T>,
): Promise<T & RunFacts> {
  const { host, workspace, code, store, queue, savedRuns } = services;
  const { mode, title, userText, resumes } = plan;
  const created = plan.sessionId === undefined ? store.create(title) : undefined;
  const sessionId = created?.id ?? String(plan.sessionId);

  const stop = (): void => void queue.stop(sessionId);
  plan.signal?.throwIfAborted();
  plan.signal?.addEventListener("abort", stop);

  return queue
    .add(
      sessionId,
      async () => created ?? store.open(sessionId),
      (session, signal) => {
        if (session.state.running) throw new UserError(SESSION_BUSY);
        const id = resumes ?? newId();
        const facts = { model: NO_MODEL, usage: emptyUsage() };
        return withRunEvents(session, { runId: id, mode, title, userText, signal, facts }, async (stream) => {
          const settings = parseSettings(host.settings());
          const notify = (text: string): void => stream.say(escapeMarkdown(text), { kind: "notice" });
          const forMode = {
            ...settings,
            model: plan.byRule ? NO_MODEL : settings.models[mode].trim() || settings.model,
          };
          const chosen = await chooseModel(host, forMode, await plan.prepare?.(notify), notify);
          const model = chosen && withBudget(chosen, facts.usage, settings.budget);
          facts.model = model?.id ?? NO_MODEL;
          const result = await plan.work({
            id,
            dir: savedRuns.folder(id),
            resumed: resumes !== undefined,
            checkpointer: new FileCheckpointer(savedRuns.checkpointFile(id)),
            workspace,
            code,
            host,
            settings,
            model,
            stream,
            usage: facts.usage,
            signal,
            sandbox: await chooseSandbox(services, {
              forModel: Boolean(model || plan.outside),
              lazy: mode === "chat",
              signal,
              notify,
            }),
          });
          return { ...result, ...facts, sessionId };
        });
      },
    )
    .finally(() => plan.signal?.removeEventListener("abort", stop));
}
