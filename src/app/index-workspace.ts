import type { IndexProgress, IndexResult } from "../protocol/search";
import type { Services } from "./runner";

export interface IndexApi {
  /** Indexes and embeds the whole workspace now, which searches otherwise do as they go. */
  index(onProgress: (progress: IndexProgress) => void, signal: AbortSignal): Promise<IndexResult>;
}

export function indexApi({ code, host }: Services): IndexApi {
  return { index: (onProgress, signal) => code.build({ host, onProgress, signal }) };
}
