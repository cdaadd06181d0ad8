// The last result of each function and module, in .faultline/results, for editors to show.

import { existsSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { z } from "zod";
import { type FileCoverage, fileCoverageSchema } from "../protocol/coverage";
import { isUserError } from "../protocol/errors";
import { outcomeSchema } from "../protocol/findings";
import { fuzzRequestSchema } from "../protocol/fuzz";
import type { StoredCoverage } from "../protocol/overview";
import { verifyRequestSchema } from "../protocol/verify";
import { anchorSchema } from "../workspace/anchors";
import { hashOf } from "../workspace/hash";
import { readStored, refuseNewer, type StoredFormat, writeAtomic, writeStored } from "../workspace/stored-files";
import { readText } from "../workspace/text";
import type { Workspace } from "../workspace/workspace";

const verdictSchema = z.object({
  id: z.string(),
  status: z.enum(["passed", "failed", "skipped"]),
  at: z.number(),
  message: z.string().optional(),
  failedAt: z.object({ file: z.string(), line: z.number() }).optional(),
  expected: z.string().optional(),
  actual: z.string().optional(),
});

const survivorSchema = anchorSchema.extend({ id: z.string(), change: z.string(), changedOutputs: z.array(z.string()) });

const resultSchema = z.object({
  /** `tests` is a run of some of a module's tests, which says nothing of the module as a whole. */
  kind: z.enum(["fuzz", "structural", "functional", "grade", "tests"]),
  name: z.string(),
  place: anchorSchema,
  at: z.number(),
  outcome: outcomeSchema,
  explanation: z.string().optional(),
  findings: z.array(z.string()),
  executions: z.number().optional(),
  lines: z.object({ covered: z.number(), total: z.number() }).optional(),
  mutation: z.object({ killed: z.number(), total: z.number(), survivors: z.array(survivorSchema) }).optional(),
  verdicts: z.array(verdictSchema).optional(),
  fuzz: fuzzRequestSchema.optional(),
  verify: verifyRequestSchema.optional(),
  out: z.string().optional(),
});
export type StoredResult = z.infer<typeof resultSchema>;

const RESULT = { version: 1, schema: resultSchema };
const COVERAGE = { version: 1, schema: z.object({ files: z.array(fileCoverageSchema.extend({ hash: z.string() })) }) };

const digest = (text: string) => hashOf(text).slice(0, 16);
const coverageFile = (workspace: Workspace, id: string) => workspace.statePath("results", "coverage", `${id}.json`);

function hashOfSource(workspace: Workspace, file: string): Promise<string> {
  return readText(workspace.absolute(file)).then(digest, () => "");
}

/** `subject` tells apart the functions or modules that have a result of this kind. */
export function resultId(kind: StoredResult["kind"], subject: string): string {
  return `${kind}-${digest(subject)}`;
}

/** Does some writing in the folder. What is kept there is only for show, so a failure to keep it fails no run. */
export async function keepForShow(workspace: Workspace, write: () => Promise<void>): Promise<void> {
  const ignores = workspace.statePath("results", ".gitignore");
  try {
    if (!existsSync(ignores)) await writeAtomic(ignores, "*\n");
    await write();
  } catch (error) {
    if (!isUserError(error)) throw error;
  }
}

/** A file of the folder. One that is damaged, or is a later Faultline's, counts as none. */
export function readForShow<T>(file: string, format: StoredFormat<T>): Promise<T | undefined> {
  return readStored(file, format).catch(() => undefined);
}

async function saveCoverage(workspace: Workspace, id: string, covered: readonly FileCoverage[]): Promise<void> {
  const file = coverageFile(workspace, id);
  await refuseNewer(file, COVERAGE);
  if (covered.length === 0) return rm(file, { force: true });
  const files = await Promise.all(
    covered.map(async (each) => ({ ...each, hash: await hashOfSource(workspace, each.file) })),
  );
  // On one line, since indenting would give each number a line of its own.
  await writeAtomic(file, `${JSON.stringify({ version: COVERAGE.version, files })}\n`);
}

export function saveResult(
  workspace: Workspace,
  id: string,
  result: Omit<StoredResult, "at">,
  covered: readonly FileCoverage[] = [],
): Promise<void> {
  return keepForShow(workspace, async () => {
    await saveCoverage(workspace, id, covered);
    await writeStored(workspace.statePath("results", `${id}.json`), RESULT, { ...result, at: Date.now() });
  });
}

/** Newest first. */
export async function listResults(workspace: Workspace): Promise<(StoredResult & { id: string; hasLines: boolean })[]> {
  const names = await readdir(workspace.statePath("results")).catch(() => []);
  const results = [];
  for (const id of names.flatMap((name) => /^(\w+-\w+)\.json$/.exec(name)?.[1] ?? [])) {
    const result = await readForShow(workspace.statePath("results", `${id}.json`), RESULT);
    if (result) results.push({ ...result, id, hasLines: existsSync(coverageFile(workspace, id)) });
  }
  return results.sort((a, b) => b.at - a.at);
}

/** Adds up counts line by line. The nth count for a line in one list is the same branch as the nth in the other. */
function addCounts(...lists: readonly FileCoverage["lines"][]): FileCoverage["lines"] {
  const sums = new Map<string, [number, number]>();
  for (const list of lists) {
    const seen = new Map<number, number>();
    for (const [line, runs] of list) {
      const nth = seen.get(line) ?? 0;
      seen.set(line, nth + 1);
      sums.set(`${line}.${nth}`, [line, runs + (sums.get(`${line}.${nth}`)?.[1] ?? 0)]);
    }
  }
  return [...sums.values()].sort(([a], [b]) => a - b);
}

/** What these results covered between them. */
export async function readCoverage(workspace: Workspace, ids: readonly string[]): Promise<StoredCoverage> {
  const merged = new Map<string, FileCoverage>();
  const stale = new Set<string>();
  for (const id of ids) {
    const stored = await readForShow(coverageFile(workspace, id), COVERAGE);
    for (const { file, lines, branches = [], hash } of stored?.files ?? []) {
      const before = merged.get(file);
      if (hash !== (await hashOfSource(workspace, file))) stale.add(file);
      else {
        const sums = { lines: addCounts(before?.lines ?? [], lines) };
        merged.set(file, { file, ...sums, branches: addCounts(before?.branches ?? [], branches) });
      }
    }
  }
  return { files: [...merged.values()], stale: [...stale].filter((file) => !merged.has(file)) };
}
