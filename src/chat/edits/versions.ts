import { readFile } from "node:fs/promises";
import { UserError } from "../../protocol/errors";
import type { Part, ViewOf } from "../../protocol/parts";
import type { Session } from "../../session/session";
import { hashOf } from "../../workspace/hash";
import { writeAtomic } from "../../workspace/stored-files";

/** A Part that shows an edit. A session's edit Parts and the versions that they name are all that undo needs. */
export type EditPart = Part & { view: ViewOf<"edit"> };

export function isEditPart(part: Part | undefined): part is EditPart {
  return part?.view?.kind === "edit";
}

export function versionName(bytes: Buffer): string {
  return hashOf(bytes);
}

/** Keeps a file's content with the session, outside the workspace, and returns its name. */
export async function keepVersion(session: Session, bytes: Buffer): Promise<string> {
  const name = versionName(bytes);
  await writeAtomic(session.path("versions", name), bytes, 0o600);
  return name;
}

export async function readVersion(session: Session, name: string): Promise<Buffer> {
  const bytes = await readFile(session.path("versions", name)).catch(() => undefined);
  if (!bytes || versionName(bytes) !== name) throw new UserError("That version of the file is no longer stored.");
  return bytes;
}
