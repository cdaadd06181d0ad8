import type { ContextUse, EventBody, Message } from "./events";
import type { Part } from "./parts";

export interface SessionInfo {
  id: string;
  title: string;
  project: { name: string; root: string };
  createdAt: number;
  updatedAt: number;
}

/** What a session's events add up to. The maps keep the order in which their entries first appeared. */
export interface SessionState {
  seq: number;
  status: "idle" | "busy" | "retry";
  /** While the status is `retry`: why, and for how long. */
  statusDetail: string | undefined;
  running: Extract<EventBody, { type: "start" }> | undefined;
  /** As of the chat's latest reply. */
  context?: ContextUse | undefined;
  messages: Map<string, Message>;
  parts: Map<string, Part>;
}

/** A session as plain JSON. A view starts from one and applies the events after its `seq`. */
export interface SessionSnapshot extends SessionInfo, Omit<SessionState, "messages" | "parts"> {
  messages: Message[];
  parts: Part[];
}

export function emptyState(): SessionState {
  return { seq: 0, status: "idle", statusDetail: undefined, running: undefined, messages: new Map(), parts: new Map() };
}

export function toSnapshot(info: SessionInfo, state: SessionState): SessionSnapshot {
  return { ...info, ...state, messages: [...state.messages.values()], parts: [...state.parts.values()] };
}

export function fromSnapshot(snapshot: SessionSnapshot): SessionState {
  const { seq, status, statusDetail, running, context, messages, parts } = snapshot;
  return {
    seq,
    status,
    statusDetail,
    running,
    context,
    messages: new Map(messages.map((message) => [message.id, message])),
    parts: new Map(parts.map((part) => [part.id, part])),
  };
}

/**
 * The Part reducer. It updates `state` in place, so that an event costs the same however long the session is,
 * but never changes a Part: one that differs is a new object.
 */
export function applyEvent(state: SessionState, event: EventBody): void {
  state.seq += 1;
  switch (event.type) {
    case "start":
      Object.assign(state, { status: "busy", statusDetail: undefined, running: event });
      break;
    case "message":
      state.messages.set(event.message.id, event.message);
      break;
    case "part":
      state.parts.set(event.part.id, event.part);
      break;
    case "delta": {
      const part = state.parts.get(event.partId);
      if (part && "text" in part) state.parts.set(part.id, { ...part, text: part.text + event.text });
      break;
    }
    case "status":
      Object.assign(state, { status: event.status, statusDetail: event.detail });
      break;
    case "context":
      state.context = event.context;
      break;
    case "complete":
    case "error":
      Object.assign(state, { status: "idle", statusDetail: undefined, running: undefined });
      break;
    default:
      event satisfies never;
  }
}
