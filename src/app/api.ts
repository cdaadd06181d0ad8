import type { AskRequest } from "../protocol/ask";
import type { Mode, SessionEvent } from "../protocol/events";
import type { FuzzRequest } from "../protocol/fuzz";
import type { ToolResult } from "../protocol/parts";
import type { AskResult, FuzzResult, VerifyResult } from "../protocol/results";
import type { SessionInfo, SessionSnapshot } from "../protocol/session-state";
import type { ModelConfig } from "../protocol/settings";
import type { VerifyRequest } from "../protocol/verify";

export interface RunOptions {
  /** The session to add to. Without it the run starts a new one, whose id comes with its first event. */
  sessionId?: string | undefined;
}

/** A function to fuzz or a module to verify. Lines count from 1. */
export interface Target {
  name: string;
  line: number;
  endLine: number;
}

export interface ResumableRun {
  id: string;
  mode: Exclude<Mode, "chat">;
  title: string;
  sessionId: string;
  startedAt: number;
}

/**
 * The one API that every front end calls. A run shows everything through events, its failure included, and also
 * rejects: with a `UserError` when it cannot start or go on, and with a `CancelledError` when it is stopped.
 * A session runs one thing at a time; further runs in it wait their turn.
 */
export interface App {
  /** Events of every session in this process. Returns the function that unsubscribes. */
  subscribe(listener: (event: SessionEvent) => void): () => void;

  fuzz(request: FuzzRequest, options?: RunOptions): Promise<FuzzResult>;
  /** With `resume`, carries on the latest unfinished run on the same design, if there is one. */
  verify(request: VerifyRequest, options?: RunOptions & { resume?: boolean }): Promise<VerifyResult>;
  ask(request: AskRequest, options?: RunOptions): Promise<AskResult>;
  /** Runs one chat tool, with no model. `args` is JSON. */
  tool(name: string, args: string): Promise<ToolResult>;

  /** Runs that were stopped, killed or left waiting, newest first. */
  resumableRuns(): Promise<ResumableRun[]>;
  resume(runId: string): Promise<FuzzResult | VerifyResult>;
  /** Stops one session's runs, or all. Resolves once their processes have ended. */
  stop(sessionId?: string): Promise<void>;

  /** This workspace's sessions, newest first. */
  sessions(): Promise<SessionInfo[]>;
  session(id: string): Promise<SessionSnapshot>;
  /** The whole result of a tool Part, by its `childSessionId`. */
  toolOutput(sessionId: string, childSessionId: string): Promise<ToolResult | undefined>;

  /** What a file offers to fuzz or to verify, in the order of the file. */
  targets(file: string, mode: Exclude<Mode, "chat">): Promise<Target[]>;

  /** The names of a server's models. Only the provider of `config.model` matters. */
  listModels(config: ModelConfig): Promise<string[]>;
  /** Rejects unless the model answers with a tool call. */
  tryModel(config: ModelConfig, signal: AbortSignal): Promise<void>;

  /** Stops everything. */
  dispose(): Promise<void>;
}
