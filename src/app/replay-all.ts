import path from "node:path";
import { isUserError, messageOf } from "../protocol/errors";
import { outcomeOf, type ReplayReport } from "../protocol/findings";
import { countReplays, type FindingReplay, placedToday, type ReplayAllReport } from "../protocol/replay";
import type { RunContext } from "../run/context";
import { isDismissed } from "../run/finding-state";
import { findingFolders, readFinding, type SavedFinding } from "../run/findings";

type Replay = (run: RunContext, dir: string) => Promise<ReplayReport>;

async function whyAccepted({ workspace }: RunContext, saved: SavedFinding): Promise<string | undefined> {
  if (isDismissed(saved.folder)) return "It is dismissed. Delete its dismissed.json to have it replayed again.";
  if (saved.mode === "fuzz") return undefined;
  const waiver = await (await import("../verify/waivers/of-finding")).waiverOfSaved(workspace, saved);
  return waiver && `It is waived: ${waiver.reason}`;
}

async function judge(run: RunContext, dir: string, replay: Replay): Promise<FindingReplay> {
  let saved: SavedFinding | undefined;
  try {
    saved = await readFinding(run.workspace, dir);
    const accepted = await whyAccepted(run, saved);
    if (accepted) return { dir, status: "waived", message: accepted, finding: saved.finding };
    return placedToday(await replay(run, dir));
  } catch (error) {
    run.signal.throwIfAborted();
    const message = isUserError(error) ? error.message : `Faultline failed unexpectedly: ${messageOf(error)}`;
    return { dir, status: "unknown", message, finding: saved?.finding };
  }
}

/** Replays every saved finding in turn. One that cannot be judged is reported, and the rest go on. */
export async function replayAll(run: RunContext, replay: Replay): Promise<ReplayAllReport> {
  const replays: FindingReplay[] = [];
  for (const dir of await findingFolders(run.workspace)) {
    const judged = await run.stream.step(
      `replay.${path.basename(dir)}`,
      "replay",
      { finding: dir },
      () => judge(run, dir, replay),
      ({ status, message, details }) => ({
        success: status !== "unknown",
        summary: message,
        ...(details && { details }),
      }),
    );
    replays.push(judged);
  }
  const findings = replays.flatMap(({ status, finding }) => (status === "present" && finding) || []);
  const outcome = outcomeOf(
    findings,
    replays.every(({ status }) => status !== "unknown"),
  );
  run.stream.say(countReplays(replays), { kind: "outcome", outcome });
  return { outcome, findings, replays };
}
