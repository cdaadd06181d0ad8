import { CancelledError, isUserError } from "../protocol/errors";
import { assetPath } from "../workspace/locations";
import type { Outline } from "./outline";
import type { ParseMethods } from "./parse-worker";
import type { Digest } from "./store/digest-schema";
import { Thread } from "./thread";

const TIME_LIMIT_MS = 30_000;
/** After this many characters, the memory that a thread holds outweighs the time to start another. */
const MUCH_TEXT = 2_000_000;

/** Parses files one at a time on a thread of its own. A file that crashes it or takes too long gives undefined. */
export class ParserThread {
  private readonly thread = new Thread<ParseMethods>("parse-worker.js", assetPath("dist/grammars"), {
    transient: true,
  });
  private queue: Promise<unknown> = Promise.resolve();
  private characters = 0;
  private readonly lifetime = new AbortController();

  /** It may be partial. */
  outline(file: string, text: string): Promise<Outline | undefined> {
    return this.inTurn(text, () => this.thread.call("outline", file, text));
  }

  /** Packed, as a digest holds it. */
  wholeOutline(file: string, text: string): Promise<Digest["outline"]> {
    return this.inTurn(text, () => this.thread.call("wholeOutline", file, text));
  }

  digest(file: string, text: string): Promise<Digest | undefined> {
    return this.inTurn(text, () => this.thread.call("digest", file, text));
  }

  /** Ends a thread that has parsed much, since WebAssembly's memory never shrinks. The next file starts another. */
  async shed(): Promise<void> {
    if (this.characters < MUCH_TEXT) return;
    this.characters = 0;
    await this.inTurn("", () => this.thread.stop(undefined));
  }

  dispose(): Promise<void> {
    this.lifetime.abort(new CancelledError());
    return this.thread.stop(this.lifetime.signal.reason);
  }

  private inTurn<Result>(text: string, call: () => Promise<Result>): Promise<Result | undefined> {
    this.characters += text.length;
    const result = this.queue.then(() => this.attempt(call));
    this.queue = result.catch(() => undefined);
    return result;
  }

  private async attempt<Result>(call: () => Promise<Result>): Promise<Result | undefined> {
    this.lifetime.signal.throwIfAborted();
    const timer = setTimeout(() => this.thread.stop(new Error("The parser took too long.")), TIME_LIMIT_MS);
    try {
      return await call();
    } catch (error) {
      // WebAssembly that has trapped cannot be used again.
      await this.thread.stop(error);
      this.lifetime.signal.throwIfAborted();
      if (isUserError(error)) throw error;
      return undefined;
    } finally {
      clearTimeout(timer);
    }
  }
}
