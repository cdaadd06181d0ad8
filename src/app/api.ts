import type { Mode, SessionEvent } from "../protocol/events";
import type { FuzzRequest } from "../protocol/fuzz";
import type { FuzzCampaignResult, FuzzResult, VerifyResult } from "../protocol/results";
import type { ModelConfig } from "../protocol/settings";
import type { Toolbox } from "../protocol/toolbox";
import type { VerifyRequest } from "../protocol/verify";
import type { CampaignApi } from "./campaigns";
import type { ChatApi } from "./chat";
import type { CleanApi } from "./clean";
import type { ExportApi } from "./export";
import type { FindingActionsApi } from "./finding-actions";
import type { GradeApi } from "./grade";
import type { IndexApi } from "./index-workspace";
import type { ReplayApi } from "./replay";
import type { RtlTestsApi } from "./rtl-tests";
import type { RunOptions } from "./runner";
import type { SessionsApi } from "./sessions";
import type { WaiveApi } from "./waive";
import type { WaveformsApi } from "./waveforms";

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
export interface App
  extends CampaignApi,
    ChatApi,
    CleanApi,
    ExportApi,
    FindingActionsApi,
    GradeApi,
    IndexApi,
    ReplayApi,
    RtlTestsApi,
    SessionsApi,
    WaiveApi,
    WaveformsApi {
  /** Events of every session in this process. Returns the function that unsubscribes. */
  subscribe(listener: (event: SessionEvent) => void): () => void;

  fuzz(request: FuzzRequest, options?: RunOptions): Promise<FuzzResult>;
  /** With `resume`, carries on the latest unfinished run on the same design, if there is one. */
  verify(request: VerifyRequest, options?: RunOptions & { resume?: boolean }): Promise<VerifyResult>;

  /** Runs that were stopped, killed or left waiting, newest first. */
  resumableRuns(): Promise<ResumableRun[]>;
  resume(runId: string): Promise<FuzzResult | VerifyResult | FuzzCampaignResult>;
  /** Stops one session's runs, or all. Resolves once their processes have ended. */
  stop(sessionId?: string): Promise<void>;

  /** What a file offers to fuzz or to verify, in the order of the file. */
  targets(file: string, mode: Exclude<Mode, "chat">): Promise<Target[]>;

  /** The tools for one outside agent. */
  toolbox(): Toolbox;

  /** The names of a server's models. Only the provider of `config.model` matters. */
  listModels(config: ModelConfig): Promise<string[]>;
  /** Rejects unless the model answers with a tool call. */
  tryModel(config: ModelConfig, signal: AbortSignal): Promise<void>;

  /** Stops everything. */
  dispose(): Promise<void>;
}
