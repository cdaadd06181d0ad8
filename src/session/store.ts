import { readdir, rm, stat } from "node:fs/promises";
import path from "node:path";
import { codeOf, UserError } from "../protocol/errors";
import type { SessionInfo } from "../protocol/session-state";
import { type EventListener, readTitle, Session } from "./session";
import { readHeader } from "./session-log";
import { endAbandonedRun } from "./settle";

/** One project's sessions, in a folder that every project, window and command line shares. */
export class SessionStore {
  private readonly project: SessionInfo["project"];

  constructor(
    private readonly folder: string,
    root: string,
    private readonly listener: EventListener,
  ) {
    this.project = { name: path.basename(root), root };
  }

  create(title: string): Session {
    return Session.create(this.folder, title, this.project, this.listener);
  }

  /** Reads the session afresh, since another window or a command line may have added to it. */
  async open(id: string): Promise<Session> {
    const session = await Session.open(this.folder, id, this.listener);
    if (!session) throw new UserError(`There is no session "${id}". Check the id, or leave it out to start a new one.`);
    const { root } = session.info.project;
    // One that was cut inside its header names no project.
    if (root && root !== this.project.root)
      throw new UserError(`The session "${id}" belongs to ${root}. Carry it on from there.`);
    endAbandonedRun(session);
    return session;
  }

  /** Newest first. */
  async list(): Promise<SessionInfo[]> {
    const names = await readdir(this.folder).catch((error: unknown) => {
      if (codeOf(error) === "ENOENT") return [];
      throw error;
    });
    const sessions: SessionInfo[] = [];
    for (const name of names.filter((candidate) => candidate.endsWith(".jsonl"))) {
      const file = path.join(this.folder, name);
      // One unreadable file must not hide the rest. Opening it by its id says what is wrong.
      const header = await readHeader(file).catch(() => undefined);
      if (header?.project.root !== this.project.root) continue;
      sessions.push({ ...header, title: await readTitle(this.folder, header), updatedAt: (await stat(file)).mtimeMs });
    }
    return sessions.sort((a, b) => b.updatedAt - a.updatedAt);
  }

  /** Deletes a session, with its tools' output and its versions of edited files. */
  async delete(id: string): Promise<void> {
    const session = await this.open(id);
    if (session.state.running) throw new UserError("That chat is still working. Stop it first.");
    await rm(session.path(), { recursive: true, force: true });
    await rm(`${session.path()}.jsonl`);
  }
}
