import type { FileCheckpointer } from "../agent/checkpointer";
import { keepTracingOff } from "../agent/tracing";
import type { CodeIndex } from "../code/code-index";
import type { Model } from "../model/model";
import type { Sandbox } from "../process/sandbox";
import type { Usage } from "../protocol/events";
import type { Host } from "../protocol/host";
import type { Settings } from "../protocol/settings";
import type { Stream } from "../session/stream";
import type { Workspace } from "../workspace/workspace";

/** Everything that one run of a mode works with. It also serves as the context of the code tools. */
export interface RunContext {
  readonly id: string;
  /** The run's own folder, `.faultline/runs/<id>`. It is removed once the run is over and cannot be resumed. */
  readonly dir: string;
  /** It carries on an earlier run, whose id, folder, checkpoints and Parts it has. */
  readonly resumed: boolean;
  readonly checkpointer: FileCheckpointer;
  readonly workspace: Workspace;
  readonly code: CodeIndex;
  readonly host: Host;
  readonly settings: Settings;
  /** Undefined for a run by rule. An agent's environment is `{ ...run, model }`. */
  readonly model: Model | undefined;
  readonly stream: Stream;
  readonly usage: Usage;
  readonly signal: AbortSignal;
  /** What to pass to `runProcess` for harnesses, tests and their builds. */
  readonly sandbox: Sandbox;
}

export interface GraphConfig {
  configurable: { thread_id: string };
  recursionLimit: number;
  durability: "sync";
}

/**
 * How to invoke a mode's graph. Its own guards bound it, and each checkpoint is on disk before the next node starts.
 * It has no signal: LangGraph would return at once on a cancel, while the node was still ending its processes.
 * Nodes throw on `run.signal` instead.
 */
export function graphConfig(run: Pick<RunContext, "id">): GraphConfig {
  keepTracingOff();
  return { configurable: { thread_id: run.id }, recursionLimit: Number.MAX_SAFE_INTEGER, durability: "sync" };
}
