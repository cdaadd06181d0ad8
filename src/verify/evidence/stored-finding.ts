import { posix } from "node:path";
import { z } from "zod";
import { UserError } from "../../protocol/errors";
import { SIMULATOR_CHOICES } from "../../protocol/verify";
import { hashOf } from "../../workspace/hash";
import { readStored } from "../../workspace/stored-files";
import type { Workspace } from "../../workspace/workspace";
import type { Design } from "../design/design";
import { readDutFile } from "../design/dut-file";
import { findFiles, readIfPresent, TEST_FILE } from "../files/find";
import { escapeGlob } from "../stages/placeholders";

const strings = z.record(z.string(), z.string());

const evidenceSchema = z.object({
  top: z.string(),
  out: z.string(),
  test: z.string(),
  seed: z.number(),
  signal: z.string().optional(),
  expected: z.string().optional(),
  actual: z.string().optional(),
  timeNs: z.number().optional(),
  suspects: z.array(z.object({ file: z.string(), line: z.number() })),
  /** A file in the finding's folder. */
  waveform: z.string().optional(),
  reproduce: z.string(),
  /** How the design was named, and what the test was. The first release stored neither. */
  request: z
    .object({
      path: z.string(),
      top: z.string().optional(),
      params: strings.optional(),
      simulator: z.enum(SIMULATOR_CHOICES).optional(),
    })
    .optional(),
  testHashes: strings.optional(),
});

/** What a verification keeps in `finding.json`. */
export type StoredEvidence = z.infer<typeof evidenceSchema>;

const FORMAT = { version: 1, schema: z.object({ mode: z.literal("verify"), evidence: evidenceSchema }) };

export async function readEvidence(workspace: Workspace, folder: string): Promise<StoredEvidence> {
  const stored = await readStored(workspace.absolute(`${folder}/finding.json`), FORMAT);
  if (!stored) throw new UserError(`${folder} has no finding.json. Name a folder in .faultline/findings.`);
  return stored.evidence;
}

/** A test's own file and the modules beside it that it may import. The generated testbench is Faultline's to change. */
export async function sourcesOfTest(workspace: Workspace, outDir: string, test: string): Promise<string[]> {
  const own = posix.join(outDir, test.replace(/::.*/, ""));
  const isGenerated = (file: string) => file.startsWith(`${outDir}/bench/`) || file === `${outDir}/conftest.py`;
  if (isGenerated(own)) return [];
  const modules = await findFiles(workspace, [`${escapeGlob(outDir)}/**/*.py`]);
  return [own, ...modules.filter((file) => !isGenerated(file) && !TEST_FILE.test(posix.basename(file)))];
}

/** A hash of each thing, besides the design, that decides whether a test passes. */
export async function hashTest(
  workspace: Workspace,
  { outDir, request }: Design,
  test: string,
): Promise<Record<string, string>> {
  const { path, edited } = await readDutFile(workspace, outDir, request.top);
  const hashes = { [path]: hashOf(JSON.stringify(edited)) };
  for (const file of await sourcesOfTest(workspace, outDir, test)) {
    hashes[file] = hashOf((await readIfPresent(workspace, file)) ?? "");
  }
  return hashes;
}
