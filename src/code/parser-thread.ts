import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { codeOf, messageOf, UserError } from "../protocol/errors";
import { assetPath } from "../workspace/locations";
import type { Outline } from "./outline";

const TIME_LIMIT_MS = 30_000;

/** Parses files one at a time on a thread of its own, which starts on first use. */
export class ParserThread {
  private worker: Worker | undefined;
  private queue: Promise<unknown> = Promise.resolve();
  private readonly lifetime = new AbortController();

  /** Undefined for a file that crashes the parser or takes it too long. */
  outline(file: string, text: string): Promise<Outline | undefined> {
    const result = this.queue.then(() => this.ask(file, text));
    this.queue = result.catch(() => undefined);
    return result;
  }

  async dispose(): Promise<void> {
    this.lifetime.abort();
    await this.stop();
  }

  private async ask(file: string, text: string): Promise<Outline | undefined> {
    this.lifetime.signal.throwIfAborted();
    const worker = this.worker ?? this.start();
    const patience = new AbortController();
    const giveUp = () => patience.abort();
    const timer = setTimeout(giveUp, TIME_LIMIT_MS);
    this.lifetime.signal.addEventListener("abort", giveUp);
    try {
      worker.postMessage({ file, text });
      const [outline] = await once(worker, "message", { signal: patience.signal });
      return outline;
    } catch (error) {
      await this.stop();
      this.lifetime.signal.throwIfAborted();
      if (codeOf(error) !== "ENOENT" && codeOf(error) !== "MODULE_NOT_FOUND") return undefined;
      throw new UserError(`A part of Faultline is missing (${messageOf(error)}). Install or build it again.`);
    } finally {
      clearTimeout(timer);
      this.lifetime.signal.removeEventListener("abort", giveUp);
      // An idle thread must not keep the command line alive.
      worker.unref();
    }
  }

  private start(): Worker {
    const worker = new Worker(assetPath("dist/parse-worker.js"), { workerData: assetPath("dist/grammars") });
    // Without a listener, an error between two requests would end the whole process.
    worker.on("error", () => {
      if (this.worker === worker) this.worker = undefined;
    });
    this.worker = worker;
    return worker;
  }

  private async stop(): Promise<void> {
    const { worker } = this;
    this.worker = undefined;
    await worker?.terminate();
  }
}
