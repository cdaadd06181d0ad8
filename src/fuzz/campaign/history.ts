import { z } from "zod";
import { fuzzRowSchema } from "../../protocol/campaign";
import { listFindings } from "../../run/findings";
import { readStored, writeStored } from "../../workspace/stored-files";
import type { Workspace } from "../../workspace/workspace";
import type { Site } from "../languages/language";
import type { RankingOptions } from "./ranking";

/** For each target, the share of its reachable lines that the last campaign on it covered. */
const FORMAT = { version: 1, schema: z.object({ covered: z.record(z.string(), z.number().min(0).max(1)) }) };
const evidenceSchema = z.object({ target: fuzzRowSchema.shape.target });

function keyOf(site: Site): string {
  return `${site.file}#${site.function}`;
}

function fileIn(workspace: Workspace): string {
  return workspace.statePath("build", "campaigns", "coverage.json");
}

/** It is a cache, so one that cannot be read is as good as none. */
async function coveredIn(workspace: Workspace): Promise<Record<string, number>> {
  return (await readStored(fileIn(workspace), FORMAT).catch(() => undefined))?.covered ?? {};
}

/** What earlier runs tell the ranking. A target with a saved finding is urgent, or a campaign could be clean with that bug still there. */
export async function readHistory(workspace: Workspace): Promise<Pick<RankingOptions, "coveredBefore" | "isUrgent">> {
  const covered = await coveredIn(workspace);
  const confirmed = (await listFindings(workspace)).filter(({ finding }) => finding.verdict === "confirmed");
  const urgent = new Set(
    confirmed.flatMap(({ evidence }) => evidenceSchema.safeParse(evidence).data?.target ?? []).map(keyOf),
  );
  return { coveredBefore: (site) => covered[keyOf(site)] ?? 0, isUrgent: (site) => urgent.has(keyOf(site)) };
}

/** `share` runs from 0 to 1. */
export async function rememberCoverage(workspace: Workspace, measured: readonly { site: Site; share: number }[]) {
  const covered = await coveredIn(workspace);
  for (const { site, share } of measured) covered[keyOf(site)] = share;
  await writeStored(fileIn(workspace), FORMAT, { covered });
}
