import { randomUUID } from "node:crypto";
import { rm, rmdir } from "node:fs/promises";
import path from "node:path";
import { UserError } from "../protocol/errors";
import type { Replayed, ReplayReport } from "../protocol/findings";
import { escapeMarkdown } from "../protocol/markdown";
import type { ReplayAllReport } from "../protocol/replay";
import type { RunFacts } from "../protocol/results";
import type { RunContext } from "../run/context";
import { noteReplay } from "../run/finding-state";
import { readFinding, type SavedFinding } from "../run/findings";
import { replayAll } from "./replay-all";
import { type RunOptions, type Services, startRun } from "./runner";

export interface ReplayApi {
  /** Runs a saved finding's input or test on today's source. Rejects if that cannot tell whether the bug is fixed. */
  replay(dir: string, options?: RunOptions): Promise<ReplayReport & RunFacts>;
  /** The same for every saved finding. One that cannot be judged is among the results. */
  replayAll(options?: RunOptions): Promise<ReplayAllReport & RunFacts>;
}

async function replayIn(run: RunContext, saved: SavedFinding): Promise<Replayed> {
  if (saved.mode === "fuzz") return (await import("../fuzz/replay")).replayFuzzFinding(run, saved);
  const { status, reason } = await (await import("../verify/replay")).replayVerifyFinding(run, saved.folder);
  if (status === "unknown") throw new UserError(reason);
  return { status: status === "reproduces" ? "present" : "fixed", message: reason };
}

/** Replays a finding of either mode within a run. A failed build is never a pass: it throws a `UserError`. */
export async function replayFinding(run: RunContext, dir: string): Promise<ReplayReport> {
  if (!run.host.trusted())
    throw new UserError("A replay builds and runs the workspace's code. Trust the workspace first.");
  const saved = await readFinding(run.workspace, dir);
  await run.workspace.prepareStateFolder();
  const scratch = path.join(run.dir, `replay-${randomUUID()}`);
  try {
    const replayed = await replayIn({ ...run, dir: scratch }, saved);
    await noteReplay(run.workspace, saved.folder, replayed.status);
    return { ...replayed, finding: saved.finding };
  } finally {
    await rm(scratch, { recursive: true, force: true });
    // A run that keeps files of its own there keeps the folder too.
    await rmdir(run.dir).catch(() => undefined);
  }
}

export function replayApi(services: Services): ReplayApi {
  return {
    async replay(dir, options = {}) {
      const { mode, finding } = await readFinding(services.workspace, dir);
      const title = `Replay the ${finding.kind} at ${finding.file}:${finding.line}`;
      return startRun(services, {
        ...options,
        mode,
        title,
        userText: title,
        async work(run) {
          const report = await run.stream.step(
            "replay",
            "replay",
            { finding: finding.dir },
            () => replayFinding(run, dir),
            ({ message, details }) => ({ success: true, summary: message, ...(details && { details }) }),
          );
          const outcome = report.status === "present" ? "bug" : "clean";
          run.stream.say(escapeMarkdown(report.message), { kind: "outcome", outcome });
          return { ...report, outcome } as const;
        },
      });
    },
    replayAll(options = {}) {
      const title = "Replay every finding";
      const work = (run: RunContext) => replayAll(run, replayFinding);
      return startRun(services, { ...options, mode: "fuzz", title, userText: title, byRule: true, work });
    },
  };
}
