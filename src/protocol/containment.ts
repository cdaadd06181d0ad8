/** What Clean did to each cache. */
export interface CleanResult {
  freedBytes: number;
  caches: { title: string; folder: string; freedBytes: number; inUse: boolean }[];
}

function megabytes(bytes: number): string {
  return `${(bytes / 1024 ** 2).toFixed(1)} MB`;
}

/** The result in a few sentences. */
export function describeClean({ freedBytes, caches }: CleanResult): string[] {
  const lines = caches
    .filter((cache) => cache.inUse || cache.freedBytes > 0)
    .map(
      (cache) => `${cache.title}: ${cache.inUse ? "left alone, since a run is going" : megabytes(cache.freedBytes)}.`,
    );
  return [`Freed ${megabytes(freedBytes)}. Findings, corpora, harnesses and sessions are kept.`, ...lines];
}
