// Calls in both directions between the editor's thread and the engine's, with no list of methods.
import { MessageChannel, type MessagePort, receiveMessageOnPort } from "node:worker_threads";
import { type Borrower, type Callable, type Lender, type Packed, pack, unpack } from "./packing";

/** An object of the engine's as the editor sees it: every method is asynchronous. */
export type Remote<Local> = {
  [Name in keyof Local]: Local[Name] extends (...args: never[]) => Promise<unknown>
    ? Local[Name]
    : Local[Name] extends (...args: infer Args) => infer Result
      ? (...args: Args) => Promise<Result>
      : Remote<Local[Name]>;
};

/**
 * One end of a link. The end that `waits` stands still until each of its calls has returned, so that it can call
 * synchronous functions too. The other never waits, which rules out a deadlock.
 */
export interface LinkEnd {
  waits: boolean;
  messages: MessagePort;
  /** What a call returned, for the end that waits. */
  returns: MessagePort;
  returned: Int32Array;
}

type Outcome = { failed: boolean; value: Packed };
type Message =
  | { type: "call"; id: number; handle: number; args: Packed }
  | { type: "settle"; id: number; outcome: Outcome }
  | { type: "abort"; handle: number; reason: Packed }
  | { type: "dropFunction" | "dropSignal"; handle: number };

const ENTRY = 0;

export function createLinkEnds(): { editor: LinkEnd; engine: LinkEnd } {
  const [messages, returns] = [new MessageChannel(), new MessageChannel()];
  const returned = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  return {
    editor: { waits: false, messages: messages.port1, returns: returns.port1, returned },
    engine: { waits: true, messages: messages.port2, returns: returns.port2, returned },
  };
}

export class Link implements Lender, Borrower {
  private readonly functions = new Map<number, Callable>();
  private readonly signals = new WeakMap<AbortSignal, number>();
  private readonly controllers = new Map<number, AbortController>();
  private readonly pending = new Map<number, { resolve(value: unknown): void; reject(error: unknown): void }>();
  /** Tells the other end when it can let go of a function, or of the stand-in for a signal. */
  private readonly collected = new FinalizationRegistry<Message>((message) => this.post(message));
  private count = ENTRY;
  private closed: Error | undefined;

  /** `entry` is the one function that the other end knows from the start. */
  constructor(
    private readonly end: LinkEnd,
    entry?: (...args: never[]) => unknown,
  ) {
    if (entry) this.functions.set(ENTRY, entry as Callable);
    end.messages.on("message", (message: Message) => this.receive(message));
  }

  /** Calls the other end's entry. */
  enter(...args: unknown[]): unknown {
    return this.call(ENTRY, args);
  }

  /** Fails every call that is open, and all later ones, and aborts what the other end had asked for. */
  close(reason: Error): void {
    this.closed ??= reason;
    this.end.messages.close();
    this.end.returns.close();
    for (const { reject } of this.pending.values()) reject(reason);
    for (const controller of this.controllers.values()) controller.abort(reason);
    for (const held of [this.pending, this.controllers, this.functions]) held.clear();
  }

  lendFunction(callable: Callable): number {
    this.functions.set(++this.count, callable);
    return this.count;
  }

  borrowFunction(handle: number): Callable {
    const standIn = (...args: unknown[]) => this.call(handle, args);
    this.collected.register(standIn, { type: "dropFunction", handle });
    return standIn;
  }

  lendSignal(signal: AbortSignal): number {
    const known = this.signals.get(signal);
    if (known) return known;
    const handle = ++this.count;
    this.signals.set(signal, handle);
    this.collected.register(signal, { type: "dropSignal", handle });
    signal.addEventListener("abort", () => this.post({ type: "abort", handle, reason: pack(signal.reason, this) }));
    return handle;
  }

  borrowSignal(handle: number): AbortSignal {
    const controller = this.controllers.get(handle) ?? new AbortController();
    this.controllers.set(handle, controller);
    return controller.signal;
  }

  private post(message: Message): void {
    this.end.messages.postMessage(message);
  }

  private call(handle: number, args: unknown[]): unknown {
    if (this.closed) return Promise.reject(this.closed);
    const id = ++this.count;
    const send = () => this.post({ type: "call", id, handle, args: pack(args, this) });
    if (this.end.waits) {
      const outcome = this.waitForReturn(send);
      if (outcome?.failed) throw unpack(outcome.value, this);
      if (outcome) return unpack(outcome.value, this);
    }
    return new Promise((resolve, reject) => {
      if (!this.end.waits) send();
      this.pending.set(id, { resolve, reject });
    });
  }

  /** Undefined if the function returned a promise, which a message settles later. */
  private waitForReturn(send: () => void): Outcome | undefined {
    const { returned, returns } = this.end;
    Atomics.store(returned, 0, 0);
    send();
    while (Atomics.load(returned, 0) === 0) Atomics.wait(returned, 0, 0);
    return receiveMessageOnPort(returns)?.message;
  }

  private returnToWaiter(outcome: Outcome | undefined): void {
    this.end.returns.postMessage(outcome);
    Atomics.store(this.end.returned, 0, 1);
    Atomics.notify(this.end.returned, 0);
  }

  private async answer(id: number, handle: number, args: Packed): Promise<void> {
    const settle = (outcome: Outcome) => this.post({ type: "settle", id, outcome });
    let reply: (outcome: Outcome) => void = this.end.waits ? settle : (outcome) => this.returnToWaiter(outcome);
    try {
      let result = this.functions.get(handle)?.(...(unpack(args, this) as unknown[]));
      if (typeof (result as PromiseLike<unknown> | undefined)?.then === "function") {
        if (!this.end.waits) this.returnToWaiter(undefined);
        reply = settle;
        result = await result;
      }
      reply({ failed: false, value: pack(result, this) });
    } catch (error) {
      reply({ failed: true, value: pack(error instanceof Error ? error : new Error(String(error)), this) });
    }
  }

  private receive(message: Message): unknown {
    switch (message.type) {
      case "call":
        return this.answer(message.id, message.handle, message.args);
      case "settle": {
        const { failed, value } = message.outcome;
        this.pending.get(message.id)?.[failed ? "reject" : "resolve"](unpack(value, this));
        return this.pending.delete(message.id);
      }
      case "abort":
        this.controllers.get(message.handle)?.abort(unpack(message.reason, this));
        return this.controllers.delete(message.handle);
      case "dropSignal":
        return this.controllers.delete(message.handle);
      case "dropFunction":
        return this.functions.delete(message.handle);
      default:
        return message satisfies never;
    }
  }
}
