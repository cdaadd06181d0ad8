import type { Stage } from "./stage";

/** How far a flow has come. Only the functions in this file change it, and the graph checkpoints it. */
export type Progress = {
  /** The ids of the stages that are closed, in order. */
  closed: string[];
  /** Failed checks in a row on the current stage. */
  failedChecks: number;
  /** The files that the agent has read in the current stage. */
  read: string[];
  /** The hash that each output file had when its stage closed. */
  closedFiles: Record<string, string>;
};

export const NO_PROGRESS: Progress = { closed: [], failedChecks: 0, read: [], closedFiles: {} };

/**
 * The index of the current stage, or `stages.length` once all are done. It is found from ids, so that a stage file
 * edited before a resume can neither skip a new stage nor repeat a closed one.
 */
export function stageIndex(stages: readonly Stage[], progress: Progress): number {
  const index = stages.findIndex((stage) => !stage.skip && !progress.closed.includes(stage.id));
  return index === -1 ? stages.length : index;
}

export function recordRead(progress: Progress, file: string): Progress {
  return progress.read.includes(file) ? progress : { ...progress, read: [...progress.read, file] };
}

export function recordCheck(progress: Progress, passed: boolean): Progress {
  return { ...progress, failedChecks: passed ? 0 : progress.failedChecks + 1 };
}

/** A resumed run gets its full number of attempts again. */
export function forgetFailures(progress: Progress): Progress {
  return { ...progress, failedChecks: 0 };
}

export function closeStage(progress: Progress, stage: Stage, outputHashes: Record<string, string>): Progress {
  return {
    closed: [...progress.closed, stage.id],
    failedChecks: 0,
    read: [],
    closedFiles: { ...outputHashes, ...progress.closedFiles },
  };
}
