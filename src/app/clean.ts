import type { CleanResult } from "../protocol/containment";
import { sharedCaches, shrink, workspaceCache } from "../run/caches";
import { sessionClaims } from "../run/claims";
import type { Services } from "./runner";

export interface CleanApi {
  /** Empties the caches that no run is using. It never touches findings, corpora, harnesses or sessions. */
  clean(): Promise<CleanResult>;
}

export function cleanApi({ workspace, savedRuns }: Services): CleanApi {
  return {
    async clean() {
      const busyHere = savedRuns.claims.anyHeld() || sessionClaims().holders(workspace.root) > 0;
      const busyAnywhere = busyHere || sessionClaims().anyHeld();
      const all = [
        { cache: workspaceCache(workspace), inUse: busyHere },
        ...sharedCaches().map((cache) => ({ cache, inUse: busyAnywhere && cache.entries().length > 0 })),
      ];
      const caches = await Promise.all(
        all.map(async ({ cache, inUse }) => ({
          title: cache.title,
          folder: cache.folder,
          freedBytes: inUse ? 0 : await shrink(cache, 0),
          inUse,
        })),
      );
      return { freedBytes: caches.reduce((sum, { freedBytes }) => sum + freedBytes, 0), caches };
    },
  };
}
