import { isUserError, messageOf } from "../protocol/errors";
import type { EventBody, Mode, Usage } from "../protocol/events";
import type { Outcome } from "../protocol/findings";
import { escapeMarkdown } from "../protocol/markdown";
import { thisProcess } from "../session/owner";
import type { Session } from "../session/session";
import { settleParts } from "../session/settle";
import { Stream } from "../session/stream";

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
  } catch (error) {
    settleParts(session, runId, signal.aborted ? "cancelled" : "failed");
    end(signal.aborted ? { type: "complete", runId, cancelled: true } : reportFailure(stream, runId, error));
    throw signal.aborted ? signal.reason : error;
  }
  settleParts(session, runId, "pending");
  end({ type: "complete", runId, cancelled: false, outcome: result.outcome });
  return result;
}
