import { rm } from "node:fs/promises";
import type { DebugLaunch } from "../protocol/overview";
import { setDismissed } from "../run/finding-state";
import { readFinding } from "../run/findings";
import { checkRunnable } from "./jobs";
import { type RunOptions, type Services, startRun } from "./runner";

export interface FindingActionsApi {
  /** Hides a finding from the editor, or shows it again. Nothing of it is deleted. */
  dismissFinding(dir: string, dismissed: boolean): Promise<void>;
  /** Builds a fuzz finding's harness against today's source, and says how a debugger runs its input. */
  debugFinding(dir: string, options?: RunOptions): Promise<DebugLaunch>;
}

export function findingActionsApi(services: Services): FindingActionsApi {
  const { workspace } = services;
  return {
    dismissFinding: async (dir, dismissed) => setDismissed((await readFinding(workspace, dir)).folder, dismissed),
    async debugFinding(dir, options = {}) {
      const saved = await readFinding(workspace, dir);
      const { kind, file, line } = saved.finding;
      const title = `Build the ${kind} at ${file}:${line} for a debugger`;
      const { launch } = await startRun<{ launch: DebugLaunch }>(services, {
        ...options,
        mode: saved.mode,
        title,
        userText: title,
        byRule: true,
        prepare: async () => void checkRunnable(services, saved.folder),
        async work(run) {
          const { debugFuzzFinding } = await import("../fuzz/replay");
          await workspace.prepareStateFolder();
          const built = await run.stream
            .step(
              "build",
              "build",
              { finding: saved.finding.dir },
              () => debugFuzzFinding(run, saved),
              ({ program }) => ({ success: true, summary: `Built ${workspace.relative(program)}.` }),
            )
            .finally(() => rm(run.dir, { recursive: true, force: true }));
          return { launch: built };
        },
      });
      return launch;
    },
  };
}
