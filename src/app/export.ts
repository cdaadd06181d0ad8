import { rm } from "node:fs/promises";
import type { ExportReport, ExportRequest } from "../protocol/fuzz-export";
import type { RunFacts } from "../protocol/results";
import { type RunOptions, type Services, startRun } from "./runner";

export interface ExportApi {
  /** Writes a ClusterFuzzLite or OSS-Fuzz project from the workspace's harnesses. It calls no model. */
  exportFuzzers(request: ExportRequest, options?: RunOptions): Promise<ExportReport & RunFacts>;
}

export function exportApi(services: Services): ExportApi {
  return {
    exportFuzzers(request, options = {}) {
      const title = "Export the fuzzers";
      return startRun(services, {
        ...options,
        mode: "fuzz",
        title,
        userText: title,
        byRule: true,
        async work(run) {
          const { runExport } = await import("../fuzz/export/run");
          return runExport(run, request).finally(() => rm(run.dir, { recursive: true, force: true }));
        },
      });
    },
  };
}
