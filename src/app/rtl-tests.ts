import { rm } from "node:fs/promises";
import type { RtlTestReport, RtlTestRequest } from "../protocol/overview";
import type { RunFacts } from "../protocol/results";
import { listResults } from "../run/results";
import { checkRunnable } from "./jobs";
import { type RunOptions, type Services, startRun } from "./runner";

export interface RtlTestsApi {
  /** Runs tests that a verification or the user wrote for a module. It calls no model. */
  runRtlTests(request: RtlTestRequest, options?: RunOptions): Promise<RtlTestReport & RunFacts>;
}

export function rtlTestsApi(services: Services): RtlTestsApi {
  const { workspace, savedRuns } = services;
  return {
    runRtlTests({ out: folder, tests }, options = {}) {
      const out = workspace.relative(workspace.absolute(folder));
      const title = `Run ${tests.length === 1 ? tests[0]?.split("::").at(-1) : `${tests.length} tests`} in ${out}`;
      return startRun<RtlTestReport>(services, {
        ...options,
        mode: "verify",
        title,
        userText: title,
        byRule: true,
        prepare: async () => void checkRunnable(services, out),
        async work(run) {
          const { runRtlTests } = await import("../verify/editor/run-tests");
          const verified = (await listResults(workspace)).find((each) => each.out === out && each.verify)?.verify;
          await workspace.prepareStateFolder();
          const job = { mode: "verify" as const, request: verified ?? { source: out } };
          try {
            return await savedRuns.exclusively(job, run, () => runRtlTests(run, { out, tests }, verified));
          } finally {
            await rm(run.dir, { recursive: true, force: true });
          }
        },
      });
    },
  };
}
