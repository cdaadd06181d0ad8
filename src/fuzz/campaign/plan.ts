import { z } from "zod";
import { type FuzzCampaignRequest, fuzzRowSchema } from "../../protocol/campaign";
import { UserError } from "../../protocol/errors";
import { changesSince } from "../../run/campaign/changes";
import type { RunContext } from "../../run/context";
import { languageOf } from "../languages";
import type { Site } from "../languages/language";
import { prepareJob } from "../run";
import { describeSite } from "../wording";
import { bearsOnFuzzing, isFolder, readFiles } from "./files";
import { readHistory } from "./history";
import { rankTargets } from "./ranking";
import { type Budget, roomIn } from "./schedule";
import { survey } from "./survey";

/** For each target that shares the time, so many are on the list, to take the place of those that are soon over. */
const LISTED_PER_PLACE = 3;
const MOST_LISTED = 500;

const siteSchema = fuzzRowSchema.shape.target;
const memberSchema = z.object({
  /** As the ranking knows it. Its language may name it otherwise. */
  site: siteSchema,
  /** What to open it by. */
  wanted: z.string(),
  /** The changed functions that it reaches. */
  changes: z.array(z.string()),
  /** The better targets that reach it. */
  reachedBy: z.array(siteSchema).default([]),
  /** The one of those that it is left to, since it is internal. */
  through: siteSchema.optional(),
  standing: z.object({
    exposure: z.number(),
    slices: z.number(),
    spent: z.number(),
    covered: z.number(),
    gain: z.number(),
    isOver: z.boolean(),
  }),
  row: fuzzRowSchema,
});
export type Member = z.infer<typeof memberSchema>;

export const planSchema = z.object({
  /** Best first. */
  members: z.array(memberSchema),
  /** How many more were worth fuzzing. */
  more: z.number(),
  /** The changed functions that some function with an input reaches, and those that none does. */
  changes: z.object({ reached: z.array(z.string()), unreached: z.array(z.string()) }),
  /** Source files that could not be read or parsed. */
  unread: z.array(z.string()),
  firstExecutionMs: z.number().optional(),
});
export type Plan = z.infer<typeof planSchema>;

export function newMember(site: Site, exposure: number, more: Partial<Member> = {}): Member {
  const explanation = "There was no time for it. Raise --time, or fuzz it by name.";
  return {
    site,
    wanted: `:${site.line}`,
    changes: [],
    reachedBy: [],
    standing: { exposure, slices: 0, spent: 0, covered: 0, gain: 0, isOver: false },
    row: { target: site, outcome: "skipped", explanation, seconds: 0, executions: 0, path: [], findings: [] },
    ...more,
  };
}

/** Chooses a campaign's targets. */
export async function planCampaign(run: RunContext, request: FuzzCampaignRequest, budget: Budget): Promise<Plan> {
  const { file: scope, changed } = request;
  const isOfChanges = changed !== undefined;
  const isOfFolder = isFolder(run, scope);
  if (!isOfFolder) {
    await run.workspace.readText(scope);
    languageOf(scope);
  }
  const changes = isOfChanges ? await changesSince(run, changed, scope, bearsOnFuzzing) : new Map();
  if (isOfChanges && changes.size === 0)
    return { members: [], more: 0, changes: { reached: [], unreached: [] }, unread: [] };

  const { files, unread } = await readFiles(run, scope, changes);
  const { symbols, skipped } = await run.code.callMap([...files.keys()], run.signal);
  const most = Math.min(MOST_LISTED, LISTED_PER_PLACE * roomIn(budget));
  const ranking = rankTargets(survey(symbols, files), { most, isOfChanges, ...(await readHistory(run.workspace)) });
  const members = ranking.targets.map(({ site, exposure, isRedefined, reachedBy, changes: reached }) =>
    newMember(site, exposure, {
      changes: reached.map(describeSite),
      reachedBy,
      ...(isRedefined && { wanted: site.function }),
    }),
  );
  // A file's language knows its types, and also sees a file that the index passes over. So its choice goes first.
  if (!isOfFolder && !isOfChanges && members.every(({ site }) => site.file === scope)) {
    const choice = (await prepareJob(run, { file: scope })).subject.target;
    const same = members.findIndex(({ site, wanted }) => site.line === choice.line || wanted === choice.function);
    const exposure = Math.max(1, ...members.map(({ standing }) => standing.exposure));
    if (same >= 0) members.splice(same, 1);
    members.unshift(newMember(choice, exposure));
  }
  if (members.length === 0 && !isOfChanges) {
    throw new UserError(
      `${scope === "." ? "This folder" : scope} has no function that takes an input, outside of tests, examples, ignored files and vendored or generated code. Name a file, or the folder that holds such code.`,
    );
  }
  const { reached, unreached } = ranking.changes;
  return {
    members,
    more: ranking.more,
    changes: { reached: reached.map(describeSite), unreached: unreached.map(describeSite) },
    unread: [...new Set([...unread, ...skipped.filter((file) => files.get(file)?.isInScope)])].filter(
      (file) => !isOfChanges || changes.has(file),
    ),
  };
}
