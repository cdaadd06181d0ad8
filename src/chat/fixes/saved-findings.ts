import { createHash } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import path from "node:path";
import type { Finding } from "../../protocol/findings";
import type { ViewOf } from "../../protocol/parts";
import { listFindings, type SavedFinding } from "../../run/findings";
import type { Session } from "../../session/session";
import { readText } from "../../workspace/text";
import type { Workspace } from "../../workspace/workspace";
import { hidingPlaces } from "./hiding";

/** That key of `.faultline/config.yaml`, up to the next. */
const SUPPRESSIONS = /^\s*suppressions\b.*(?:\n(?![A-Za-z]).*)*/m;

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
  const textOf = (file: string) => readText(file).catch(() => "");
  const config = await textOf(workspace.statePath("config.yaml"));
  const code = await textOf(workspace.absolute(finding.file));
  hash.update(JSON.stringify([hidingPlaces(code), hidingPlaces(config), SUPPRESSIONS.exec(config)?.[0].trim()]));
  return hash.digest("hex");
}

/** For each finding's folder, what differs once a file in it does, or once its code hides from the checks. */
export async function fingerprints(workspace: Workspace): Promise<Map<string, string>> {
  const prints = new Map<string, string>();
  for (const saved of await listFindings(workspace)) prints.set(saved.finding.dir, await fingerprint(workspace, saved));
  return prints;
}
