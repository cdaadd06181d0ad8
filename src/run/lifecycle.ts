import { isUserError, messageOf, UserError } from "../protocol/errors";
import type { EventBody, Mode, Usage } from "../protocol/events";
import type { Outcome } from "../protocol/findings";
import { escapeMarkdown } from "../protocol/markdown";
import { thisProcess } from "../session/owner";
import { redact } from "../session/secrets";
import type { Session } from "../session/session";
import { settleParts } from "../session/settle";
import { Stream } from "../session/stream";
import { FULL_DISK_FIX, isDiskFull } from "../workspace/stored-files";
import { sharedCaches, trim } from "./caches";
import { sessionClaims } from "./claims";

export const SESSION_BUSY = "This session is busy in another window or terminal. Wait for it, or start a new one.";

export interface RunStart {
  runId: string;
  mode: Mode;
  title: string;
  /** What the user said, in their words or as the command that they chose. */
  userText: string;
  signal: AbortSignal;
  /** Read when the run ends, for the reply's message. */
  facts: { model: string; usage: Usage };
}

/** An error as the user may see it: a full disk is theirs to mend, and a server may have quoted their key. */
function presentable(error: unknown): unknown {
  if (isDiskFull(error)) return new UserError(`${messageOf(error)}. ${FULL_DISK_FIX}`, { cause: error });
  if (error instanceof Error && redact(error.message) !== error.message) {
    Object.assign(error, { message: redact(error.message), stack: error.stack && redact(error.stack) });
  }
  return error;
}

function reportFailure(stream: Stream, runId: string, error: unknown): EventBody {
  const action = isUserError(error) ? error.action : undefined;
  const message = isUserError(error) ? error.message : `Faultline failed unexpectedly: ${messageOf(error)}`;
  const text = message.split("\n").map(escapeMarkdown).join("  \n");
  stream.say(text, { kind: "error", action });
  return { type: "error", runId, message, action };
}

/** Frames a run in its session: the two messages, `start`, and one `complete` or `error` however `work` ends. */
export async function withRunEvents<T extends object & { outcome?: Outcome }>(
  session: Session,
  start: RunStart,
  work: (stream: Stream) => Promise<T>,
): Promise<T> {
  const claims = sessionClaims();
  const release = await claims.take(session.id);
  if (!release) throw new UserError(SESSION_BUSY);
  const leave = claims.share(session.info.project.root);
  try {
    return await frame(session, start, work);
  } finally {
    release();
    leave();
    await Promise.all(sharedCaches().map(trim));
  }
}

async function frame<T extends object & { outcome?: Outcome }>(
  session: Session,
  { runId, mode, title, userText, signal, facts }: RunStart,
  work: (stream: Stream) => Promise<T>,
): Promise<T> {
  session.emit({ type: "start", runId, mode, title, ...thisProcess() });
  const messageId = `${runId}.request`;
  // A resumed run has both its messages already.
  if (!session.state.messages.has(messageId)) {
    session.emit({ type: "message", message: { id: messageId, role: "user", createdAt: Date.now() } });
    new Stream(session, { runId, messageId }).put("request", { type: "text", text: userText });
  }
  const id = `${runId}.reply`;
  const reply = session.state.messages.get(id) ?? { id, role: "assistant" as const, createdAt: Date.now() };
  session.emit({ type: "message", message: reply });
  const stream = new Stream(session, { runId, messageId: id });

  const end = (event: EventBody): void => {
    session.emit({ type: "message", message: { ...reply, model: facts.model, usage: { ...facts.usage } } });
    session.emit(event);
    session.flush();
  };

  let result: T;
  try {
    // A session that cannot be saved is better known before the work than after it.
    session.flush();
    result = await work(stream);
  } catch (thrown) {
    const error = presentable(thrown);
    settleParts(session, runId, signal.aborted ? "cancelled" : "failed");
    end(signal.aborted ? { type: "complete", runId, cancelled: true } : reportFailure(stream, runId, error));
    throw signal.aborted ? signal.reason : error;
  }
  settleParts(session, runId, "pending");
  end({ type: "complete", runId, cancelled: false, outcome: result.outcome });
  return result;
}
