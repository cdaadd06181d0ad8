// Calls between a worker thread and its owner.
import { setFlagsFromString } from "node:v8";
import { parentPort, Worker } from "node:worker_threads";
import { codeOf, isUserError, messageOf, UserError } from "../protocol/errors";
import { assetPath } from "../workspace/locations";

// biome-ignore lint/suspicious/noExplicitAny: any method at all, whose real type callers see
type Methods = Record<string, (...args: any[]) => unknown>;

const IDLE_MS = 60_000;
/**
 * By default V8 soon optimises the huge functions that only set up a grammar or a model, which takes 200 MB
 * that the process never gets back. With this it optimises the inner loops alone.
 */
const PATIENT_WASM = "--wasm-tiering-budget=1000000000";

interface Request {
  id: number;
  method: string;
  args: unknown[];
}

interface Reply {
  id: number;
  value?: unknown;
  failure?: { message: string; forUser: boolean };
}

/** In a worker: answers the calls of its `Thread`. */
export function serve(methods: Methods): void {
  const reply = (message: Reply) => parentPort?.postMessage(message);
  parentPort?.on("message", async ({ id, method, args }: Request) => {
    try {
      reply({ id, value: await methods[method]?.(...args) });
    } catch (error) {
      reply({ id, failure: { message: messageOf(error), forUser: isUserError(error) } });
    }
  });
}

/** A worker from `dist/` that starts on its first call, and again on the first call after it has ended. */
export class Thread<Served extends Methods> {
  private worker: Worker | undefined;
  private readonly waiting = new Map<number, { resolve(value: unknown): void; reject(error: unknown): void }>();
  private calls = 0;
  private idle: NodeJS.Timeout | undefined;

  /** A `transient` worker holds nothing that matters, and is ended when idle to give its memory back. */
  constructor(
    private readonly bundle: string,
    private readonly workerData: unknown,
    private readonly options: { transient: boolean },
  ) {}

  get running(): boolean {
    return this.worker !== undefined;
  }

  call<Name extends keyof Served & string>(
    method: Name,
    ...args: Parameters<Served[Name]>
  ): Promise<Awaited<ReturnType<Served[Name]>>> {
    clearTimeout(this.idle);
    this.worker ??= this.start();
    const id = this.calls++;
    this.worker.ref();
    this.worker.postMessage({ id, method, args } satisfies Request);
    return new Promise((resolve, reject) => this.waiting.set(id, { resolve, reject }));
  }

  /** Ends the worker. The calls that it has not answered fail with `reason`. */
  async stop(reason: unknown): Promise<void> {
    const { worker } = this;
    this.worker = undefined;
    clearTimeout(this.idle);
    for (const { reject } of this.waiting.values()) reject(reason);
    this.waiting.clear();
    await worker?.terminate();
  }

  private start(): Worker {
    // Electron may have frozen V8's flags, and changing one is then fatal.
    if (!process.versions.electron) setFlagsFromString(PATIENT_WASM);
    // Most of what these workers allocate dies young, and V8's default space for that costs 50 MB a thread.
    // Under a limit below 2 GB, it also lets the rest grow to twice what is live rather than four times.
    const resourceLimits = {
      maxYoungGenerationSizeMb: 12,
      maxOldGenerationSizeMb: this.options.transient ? 768 : 1536,
    };
    const worker = new Worker(assetPath("dist", this.bundle), { workerData: this.workerData, resourceLimits });
    const ended = (reason: unknown) => this.worker === worker && void this.stop(reason);
    worker.on("error", (error) => ended(codeOf(error) === "MODULE_NOT_FOUND" ? missingPart(error) : error));
    worker.on("exit", (code) => ended(new Error(`${this.bundle} ended with code ${code}.`)));
    worker.on("message", ({ id, value, failure }: Reply) => {
      const call = this.waiting.get(id);
      this.waiting.delete(id);
      if (call && this.waiting.size === 0) this.rest(worker);
      if (failure) call?.reject(new (failure.forUser ? UserError : Error)(failure.message));
      else call?.resolve(value);
    });
    return worker;
  }

  private rest(worker: Worker): void {
    // An idle thread must not keep the command line alive.
    worker.unref();
    if (this.options.transient) this.idle = setTimeout(() => this.stop(undefined), IDLE_MS).unref();
  }
}

export function missingPart(error: unknown): UserError {
  return new UserError(`A part of Faultline is missing (${messageOf(error)}). Install or build it again.`);
}
