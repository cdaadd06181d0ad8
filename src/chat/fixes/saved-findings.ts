import { createHash } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import path from "node:path";
import type { Finding } from "../../protocol/findings";
import type { ViewOf } from "../../protocol/parts";
import { listFindings, type SavedFinding } from "../../run/findings";
import type { Session } from "../../session/session";
import { readText } from "../../workspace/text";
import type { Workspace } from "../../workspace/workspace";
import { hidingLines } from "./hiding";

/** The folders of the workspace's findings, as a finding names its own. */
export async function findingFolders(workspace: Workspace): Promise<string[]> {
  const names = await readdir(workspace.statePath("findings")).catch(() => []);
  return names.map((name) => workspace.relative(workspace.statePath("findings", name)));
}

/** The confirmed findings that a session has shown and has not since shown to be fixed, oldest first. */
export function openFindings(session: Session): Finding[] {
  const open = new Map<string, Finding>();
  for (const { view } of session.state.parts.values()) {
    if (view?.kind !== "finding" && view?.kind !== "fix") continue;
    open.delete(view.finding.dir);
    const isOpen = view.kind === "fix" ? view.status !== "fixed" : view.finding.verdict === "confirmed";
    if (isOpen) open.set(view.finding.dir, view.finding);
  }
  return [...open.values()];
}

/** The verdicts that a session has shown on one finding, oldest first. */
export function verdictsShown(session: Session, dir: string): ViewOf<"fix">[] {
  return [...session.state.parts.values()].flatMap(({ view }) =>
    view?.kind === "fix" && view.finding.dir === dir ? view : [],
  );
}

/** The edits that stand, of those made since a session first showed a finding. */
export function editsSince(session: Session, dir: string): ViewOf<"edit">[] {
  const views = [...session.state.parts.values()].flatMap(({ view }) => view ?? []);
  const shown = views.findIndex((view) => view.kind === "finding" && view.finding.dir === dir);
  return views.slice(shown + 1).flatMap((view) => (view.kind === "edit" && view.decision === "approved" ? view : []));
}

async function fingerprint(workspace: Workspace, { folder, finding }: SavedFinding): Promise<string> {
  const hash = createHash("sha256");
  for (const name of (await readdir(folder, { recursive: true }).catch(() => [])).sort()) {
    hash.update(`${name}\0`).update(await readFile(path.join(folder, name)).catch(() => ""));
  }
  for (const file of [workspace.absolute(finding.file), workspace.statePath("config.yaml")]) {
    hash.update(`${hidingLines(await readText(file).catch(() => "")).length}\0`);
  }
  return hash.digest("hex");
}

/** For each finding's folder, what differs once a file in it does, or once its code hides from the checks. */
export async function fingerprints(workspace: Workspace): Promise<Map<string, string>> {
  const prints = new Map<string, string>();
  for (const saved of await listFindings(workspace)) prints.set(saved.finding.dir, await fingerprint(workspace, saved));
  return prints;
}
