import { readdir, stat } from "node:fs/promises";
import path from "node:path";
import { z } from "zod";
import { UserError } from "../protocol/errors";
import { type Finding, findingSchema } from "../protocol/findings";
import { escapeMarkdown, inlineCode } from "../protocol/markdown";
import type { Exhibits } from "../protocol/pictures";
import { redactKnown } from "../session/secrets";
import { hashOf } from "../workspace/hash";
import { readStored, refuseNewer, writeAtomic, writeStored } from "../workspace/stored-files";
import type { Workspace } from "../workspace/workspace";
import type { RunContext } from "./context";
import { inTurn } from "./turns";

const FORMAT = {
  version: 1,
  schema: findingSchema.omit({ dir: true }).extend({ mode: z.enum(["fuzz", "verify"]), evidence: z.unknown() }),
};

export interface NewFinding {
  mode: "fuzz" | "verify";
  finding: Omit<Finding, "dir">;
  /** Findings of one kind with the same identity are one bug, and share a folder. */
  identity: string;
  /** What a replay needs, kept in `finding.json`. */
  evidence: Record<string, unknown>;
  /** Files for the folder, by name. A `.sh` file is made executable. */
  files: Readonly<Record<string, string | Uint8Array>>;
  /** What its card shows of the evidence. It is asked for once the files are in `dir`. */
  exhibits?(dir: string): Exhibits | Promise<Exhibits>;
}

/** The absolute path of the folder that `saveFinding` will use. */
export function findingFolder(run: Pick<RunContext, "workspace">, kind: string, identity: string): string {
  const digest = hashOf(`${kind}\0${identity}`).slice(0, 8);
  return run.workspace.statePath("findings", `${kind.toLowerCase().replace(/[^a-z0-9]+/g, "-")}-${digest}`);
}

/** Writes a finding's folder and shows the finding as a Part. Saving the same finding again replaces both. */
export async function saveFinding(run: Pick<RunContext, "workspace" | "stream">, entry: NewFinding): Promise<Finding> {
  const { mode, evidence } = entry;
  const folder = findingFolder(run, entry.finding.kind, entry.identity);
  // Two targets of a campaign may meet one bug at once, and the input of one must not end up with the other's harness.
  await inTurn(folder, async () => {
    await refuseNewer(path.join(folder, "finding.json"), FORMAT);
    for (const [name, given] of Object.entries(entry.files)) {
      const content = typeof given === "string" ? redactKnown(given) : given;
      await writeAtomic(path.join(folder, name), content, name.endsWith(".sh") ? 0o755 : undefined);
    }
    await writeStored(path.join(folder, "finding.json"), FORMAT, { mode, ...entry.finding, evidence });
  });

  const finding = { ...entry.finding, dir: run.workspace.relative(folder) };
  const heading = `${finding.verdict === "confirmed" ? "Confirmed" : "Unconfirmed"} ${escapeMarkdown(finding.kind)}`;
  run.stream.put(`finding.${path.basename(folder)}`, {
    type: "text",
    text: `**${heading}** at ${inlineCode(`${finding.file}:${finding.line}`)}: ${escapeMarkdown(finding.message)}`,
    view: { kind: "finding", finding, exhibits: await entry.exhibits?.(finding.dir) },
  });
  return finding;
}

export interface SavedFinding {
  mode: NewFinding["mode"];
  finding: Finding;
  evidence: unknown;
  /** Absolute. */
  folder: string;
}

/** Reads a finding, given its folder, a file in that, or the folder's name alone. */
export async function readFinding(workspace: Workspace, dir: string): Promise<SavedFinding> {
  const named = workspace.absolute(dir);
  const isFile = (await stat(named).catch(() => undefined))?.isFile();
  const folders = isFile ? [path.dirname(named)] : [named, workspace.statePath("findings", dir)];
  for (const folder of folders) {
    const stored = await readStored(path.join(folder, "finding.json"), FORMAT);
    if (!stored) continue;
    const { mode, evidence, ...finding } = stored;
    return { mode, evidence, folder, finding: { ...finding, dir: workspace.relative(folder) } };
  }
  throw new UserError(`${dir} holds no finding.json. Name one of the folders in .faultline/findings.`);
}

/** The folder of every finding, whether or not it can be read, as a finding names its own. */
export async function findingFolders(workspace: Workspace): Promise<string[]> {
  const entries = await readdir(workspace.statePath("findings"), { withFileTypes: true }).catch(() => []);
  return entries
    .filter((entry) => !entry.isFile() && !entry.name.startsWith("."))
    .map(({ name }) => workspace.relative(workspace.statePath("findings", name)))
    .sort();
}

/** Every finding that can be read, by the name of its folder. */
export async function listFindings(workspace: Workspace): Promise<SavedFinding[]> {
  const read = (await findingFolders(workspace)).map((dir) => readFinding(workspace, dir).catch(() => undefined));
  return (await Promise.all(read)).filter((saved) => saved !== undefined);
}
