import type { AskRequest } from "../../protocol/ask";
import type { Draft, QueuedMessage } from "../../protocol/webview";
import { Signal } from "../signal";
import type { Conversation } from "./conversation";

interface Entry {
  id: number;
  request: AskRequest;
}

/**
 * Sends the user's messages one at a time, each when the session on show is free. After a Stop, an error or a change
 * of session, those that wait go back into the input: they were written for things going well.
 */
export class Outbox {
  readonly changed = new Signal();
  readonly returned = new Signal<Draft>();
  readonly failed = new Signal<unknown>();

  private entries: Entry[] = [];
  private sending: Entry | undefined;
  private sessionId: string | undefined;
  private count = 0;

  constructor(
    private readonly conversation: Pick<Conversation, "id" | "busy" | "events" | "replaced">,
    /** Resolves when the message's run is over. Rejects if it never reached a session. */
    private readonly deliver: (request: AskRequest) => Promise<unknown>,
  ) {
    conversation.events.listen((event) => {
      if (event.type === "error" || (event.type === "complete" && event.cancelled)) this.giveBack(this.entries);
      else if (event.type === "complete") this.sendNext();
    });
    conversation.replaced.listen(() => {
      if (this.sessionId !== undefined && this.sessionId !== conversation.id) {
        this.sending = undefined;
        this.giveBack(this.entries);
      }
      this.sessionId = conversation.id;
      this.sendNext();
    });
  }

  get waiting(): QueuedMessage[] {
    return this.entries.map(({ id, request }) => ({ id, text: request.text }));
  }

  add(request: AskRequest): void {
    this.entries.push({ id: ++this.count, request });
    this.sendNext();
  }

  takeBack(id: number): void {
    this.giveBack(this.entries.filter((entry) => entry.id === id));
  }

  private sendNext(): void {
    const entry = this.sending || this.conversation.busy ? undefined : this.entries.shift();
    this.changed.fire();
    if (!entry) return;
    this.sending = entry;
    this.deliver(entry.request)
      .catch((error: unknown) => {
        this.giveBack([entry, ...this.entries]);
        this.failed.fire(error);
      })
      .finally(() => {
        if (this.sending === entry) this.sending = undefined;
        this.sendNext();
      });
  }

  private giveBack(entries: readonly Entry[]): void {
    const requests = entries.map(({ request }) => request);
    if (requests.length === 0) return;
    this.entries = this.entries.filter((entry) => !entries.includes(entry));
    this.changed.fire();
    const selection = requests.find((request) => request.selection)?.selection;
    const replaces = requests[0]?.replaces;
    const text = requests.map((request) => request.text).join("\n\n");
    this.returned.fire({ text, ...(selection && { selection }), ...(replaces && { replaces }) });
  }
}
