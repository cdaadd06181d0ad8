import { randomBytes } from "node:crypto";
import { mkdir, readFile, stat, writeFile } from "node:fs/promises";
import path from "node:path";
import { codeOf, UserError } from "../protocol/errors";
import type { EventBody, SessionEvent } from "../protocol/events";
import { applyEvent, emptyState, type SessionInfo, type SessionSnapshot, toSnapshot } from "../protocol/session-state";
import type { ModelMessage } from "../protocol/transcript";
import { redact } from "./secrets";
import { type SessionHeader, SessionLog, type SessionRecord } from "./session-log";

const TITLE_LENGTH = 80;
/** The log is only ever appended to, and the history reads only its first line, so a new title lies beside it. */
const TITLE_FILE = "title.txt";

function toTitle(text: string): string {
  // Before the cut, which could leave a part of a key.
  return [...redact(text).trim().replace(/\s+/g, " ")].slice(0, TITLE_LENGTH).join("");
}

/** The title that the user gave a session, or else its first. */
export async function readTitle(folder: string, header: SessionHeader): Promise<string> {
  return toTitle(await readFile(path.join(folder, header.id, TITLE_FILE), "utf8").catch(() => "")) || header.title;
}

export function newId(): string {
  return randomBytes(6).toString("hex");
}

export type EventListener = (event: SessionEvent) => void;

/** A conversation: the events that views show, and the transcript that a model is sent. */
export class Session {
  readonly state = emptyState();
  private messagesForModel: ModelMessage[] = [];
  private readonly transcriptsAtStart = new Map<string, readonly ModelMessage[]>();

  private constructor(
    readonly info: SessionInfo,
    private readonly folder: string,
    private readonly log: SessionLog,
    private readonly listener?: EventListener,
  ) {}

  static create(folder: string, title: string, project: SessionInfo["project"], listener?: EventListener): Session {
    const header = {
      id: newId(),
      title: toTitle(title),
      project,
      createdAt: Date.now(),
    };
    const log = SessionLog.create(path.join(folder, `${header.id}.jsonl`), header);
    return new Session({ ...header, updatedAt: header.createdAt }, folder, log, listener);
  }

  /** Undefined if there is no such session. */
  static async open(folder: string, id: string, listener?: EventListener): Promise<Session | undefined> {
    // Ids come from models and command lines, and must not name a file elsewhere.
    if (!/^[\w-]{1,64}$/.test(id)) return undefined;
    const file = path.join(folder, `${id}.jsonl`);
    try {
      const [{ log, header, records }, { mtimeMs }] = await Promise.all([SessionLog.read(file), stat(file)]);
      const session = new Session(
        { ...header, title: await readTitle(folder, header), updatedAt: mtimeMs },
        folder,
        log,
        listener,
      );
      for (const record of records) session.apply(record);
      return session;
    } catch (error) {
      if (codeOf(error) === "ENOENT") return undefined;
      throw error;
    }
  }

  get id(): string {
    return this.info.id;
  }

  get transcript(): readonly ModelMessage[] {
    return this.messagesForModel;
  }

  /** The transcript as it stood when a run first began. */
  transcriptBefore(runId: string): readonly ModelMessage[] | undefined {
    return this.transcriptsAtStart.get(runId);
  }

  /** A path in the session's own folder, which goes when the session does. */
  path(...segments: string[]): string {
    return path.join(this.folder, this.id, ...segments);
  }

  emit(event: EventBody): void {
    this.record(event);
    this.listener?.({ ...event, sessionId: this.id, seq: this.state.seq });
  }

  /** Stores the transcript as it now stands: only the new messages, unless earlier ones changed. */
  saveTranscript(messages: readonly ModelMessage[]): void {
    const known = this.messagesForModel;
    const replace = known.some((message, index) => message !== messages[index]);
    this.record({ type: "transcript", messages: messages.slice(replace ? 0 : known.length), replace });
  }

  /** A session of its own for one tool call, stored under this one and hidden from the history. */
  createChild(title: string): Session {
    return Session.create(this.path(), title, this.info.project);
  }

  openChild(id: string): Promise<Session | undefined> {
    return Session.open(this.path(), id);
  }

  async rename(text: string): Promise<void> {
    const title = toTitle(text);
    if (!title) throw new UserError("The title is empty. Give the chat a name.");
    await mkdir(this.path(), { recursive: true, mode: 0o700 });
    await writeFile(this.path(TITLE_FILE), title, { mode: 0o600 });
    this.info.title = title;
  }

  snapshot(): SessionSnapshot {
    return toSnapshot(this.info, this.state);
  }

  flush(): void {
    this.log.flush();
  }

  private record(record: SessionRecord): void {
    this.info.updatedAt = Date.now();
    this.apply(record);
    this.log.append(record);
  }

  private apply(record: SessionRecord): void {
    if (record.type === "start" && !this.transcriptsAtStart.has(record.runId)) {
      this.transcriptsAtStart.set(record.runId, this.messagesForModel);
    }
    if ("absorbed" in record) this.state.seq += record.absorbed ?? 0;
    if (record.type !== "transcript") applyEvent(this.state, record);
    else this.messagesForModel = record.replace ? record.messages : [...this.messagesForModel, ...record.messages];
  }
}
