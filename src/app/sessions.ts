import { isEditPart, readVersion } from "../chat/edits/versions";
import { UserError } from "../protocol/errors";
import { sessionAsMarkdown } from "../protocol/export";
import type { ToolResult } from "../protocol/parts";
import type { SessionInfo, SessionSnapshot } from "../protocol/session-state";
import type { Session } from "../session/session";
import { readToolOutput } from "../session/stream";
import { decodeText } from "../workspace/text";
import type { Services } from "./runner";

export interface SessionsApi {
  /** This workspace's sessions, newest first. */
  sessions(): Promise<SessionInfo[]>;
  /** Those that have every word of `query` in their title or text, each with the first line that has one. */
  searchSessions(query: string, signal?: AbortSignal): Promise<(SessionInfo & { excerpt: string })[]>;
  session(id: string): Promise<SessionSnapshot>;
  renameSession(id: string, title: string): Promise<void>;
  deleteSession(id: string): Promise<void>;
  /** The session as Markdown. */
  exportSession(id: string): Promise<string>;
  /** The whole result of a tool Part, by its `childSessionId`. */
  toolOutput(sessionId: string, childSessionId: string): Promise<ToolResult | undefined>;
  /** The whole file before and after the edit that a Part shows. */
  editTexts(sessionId: string, partId: string): Promise<{ file: string; before: string; after: string }>;
}

const EXCERPT_MARGIN = 40;

function excerptFor(session: Session, query: string): string | undefined {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const texts = [...session.state.parts.values()].flatMap((part) => (part.type === "text" ? part.text : []));
  const whole = [...texts, session.info.title].join(" ").replace(/\s+/g, " ");
  const lower = whole.toLowerCase();
  if (!words.every((word) => lower.includes(word))) return undefined;
  const start = Math.max(0, lower.indexOf(words[0] ?? "") - EXCERPT_MARGIN);
  return whole.slice(start, start + 4 * EXCERPT_MARGIN);
}

export function sessionsApi({ store, queue }: Services): SessionsApi {
  const openSession = (id: string): Promise<Session> => queue.live(id) ?? store.open(id);
  return {
    sessions: () => store.list(),
    async searchSessions(query, signal) {
      const found = [];
      for (const info of await store.list()) {
        signal?.throwIfAborted();
        const excerpt = excerptFor(await openSession(info.id), query);
        if (excerpt !== undefined) found.push({ ...info, excerpt });
      }
      return found;
    },
    session: async (id) => (await openSession(id)).snapshot(),
    renameSession: async (id, title) => (await openSession(id)).rename(title),
    deleteSession: (id) => store.delete(id),
    exportSession: async (id) => sessionAsMarkdown((await openSession(id)).snapshot()),
    toolOutput: async (sessionId, childId) => readToolOutput(await openSession(sessionId), childId),
    async editTexts(sessionId, partId) {
      const session = await openSession(sessionId);
      const part = session.state.parts.get(partId);
      if (!isEditPart(part)) throw new UserError("That edit is not in this chat.");
      const { file, before, after } = part.view;
      const textOf = async (name: string | undefined) => (name && decodeText(await readVersion(session, name))) ?? "";
      return { file, before: await textOf(before), after: await textOf(after) };
    },
  };
}
