import { randomBytes } from "node:crypto";
import { stat } from "node:fs/promises";
import path from "node:path";
import { codeOf } from "../protocol/errors";
import type { EventBody, SessionEvent } from "../protocol/events";
import { applyEvent, emptyState, type SessionInfo, type SessionSnapshot, toSnapshot } from "../protocol/session-state";
import type { ModelMessage } from "../protocol/transcript";
import { SessionLog, type SessionRecord } from "./session-log";

const TITLE_LENGTH = 80;

export function newId(): string {
  return randomBytes(6).toString("hex");
}

export type EventListener = (event: SessionEvent) => void;

/** A conversation: the events that views show, and the transcript that a model is sent. */
export class Session {
  readonly state = emptyState();
  private messagesForModel: ModelMessage[] = [];

  private constructor(
    readonly info: SessionInfo,
    private readonly folder: string,
    private readonly log: SessionLog,
    private readonly listener?: EventListener,
  ) {}

  static create(folder: string, title: string, project: SessionInfo["project"], listener?: EventListener): Session {
    const header = {
      id: newId(),
      title: [...title.trim().replace(/\s+/g, " ")].slice(0, TITLE_LENGTH).join(""),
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
      const session = new Session({ ...header, updatedAt: mtimeMs }, folder, log, listener);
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
    return Session.create(path.join(this.folder, this.id), title, this.info.project);
  }

  openChild(id: string): Promise<Session | undefined> {
    return Session.open(path.join(this.folder, this.id), id);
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
    if ("absorbed" in record) this.state.seq += record.absorbed ?? 0;
    if (record.type !== "transcript") applyEvent(this.state, record);
    else this.messagesForModel = record.replace ? record.messages : [...this.messagesForModel, ...record.messages];
  }
}
