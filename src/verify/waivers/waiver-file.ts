import { Document, isSeq, parseDocument } from "yaml";
import { z } from "zod";
import type { Waiver } from "../../protocol/verify";
import { writeAtomic } from "../../workspace/stored-files";
import type { Workspace } from "../../workspace/workspace";
import { readIfPresent } from "../files/find";
import { listOf, text } from "../stages/schema";
import { parseYaml } from "../stages/yaml-source";

/** `code` is what a waived line said, by which it is followed when it moves, and lapses when it changes. */
export type StoredWaiver = Waiver & { code?: string | undefined };

/** `FILE:LINE` or `FILE:FIRST-LAST`. */
export const LINES = /^(.+):(\d+)(?:-(\d+))?$/;

const KINDS = ["survivor", "line", "finding"] as const;
const HEADING = " What you have decided to accept, and why. No model can write here. Delete an entry to withdraw it.";

const entrySchema = z
  .strictObject({
    survivor: text.optional(),
    line: z.string().regex(LINES, "expected FILE:LINE or FILE:FIRST-LAST").optional(),
    finding: text.optional(),
    code: text.optional(),
    reason: text.pipe(z.string().trim().min(1, "must not be empty")),
  })
  .refine((entry) => KINDS.filter((kind) => entry[kind]).length === 1, "expected one of survivor, line and finding");

const fileSchema = z.strictObject({
  version: z.literal(1, { error: "this Faultline reads version 1 only" }).optional(),
  waivers: listOf(entrySchema),
});

export function waiverFile(outDir: string): string {
  return `${outDir}/waivers.yaml`;
}

/** An error names the file and the line. */
export async function readWaivers(workspace: Workspace, outDir: string): Promise<StoredWaiver[]> {
  const file = waiverFile(outDir);
  const source = parseYaml((await readIfPresent(workspace, file)) ?? "", file);
  return source.parse(fileSchema, source.value ?? {}, []).waivers.flatMap(({ reason, code, ...targets }) =>
    KINDS.flatMap((kind) => {
      const target = targets[kind];
      return target ? [{ kind, target, reason, code }] : [];
    }),
  );
}

/** Adds to the file, keeping the user's comments. A later entry for the same target goes before an earlier one. */
export async function addWaivers(workspace: Workspace, outDir: string, added: StoredWaiver[]): Promise<void> {
  await readWaivers(workspace, outDir);
  const file = waiverFile(outDir);
  const earlier = await readIfPresent(workspace, file);
  const document: Document = earlier?.trim() ? parseDocument(earlier) : new Document({ version: 1 });
  if (!earlier?.trim()) document.commentBefore = HEADING;
  const list = document.get("waivers");
  if (!isSeq(list)) document.set("waivers", document.createNode(list ? [list] : []));
  for (const { kind, target, code, reason } of added) {
    document.addIn(["waivers"], document.createNode({ [kind]: target, code, reason }));
  }
  await writeAtomic(workspace.absolute(file), document.toString({ lineWidth: 0 }));
}
