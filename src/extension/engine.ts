import path from "node:path";
import { Worker } from "node:worker_threads";
import type { App } from "../app/api";
import { createLinkEnds, Link, type Remote } from "../app/remote/link";
import { lendNetwork } from "../app/remote/network";
import type { Served } from "../app/remote/serve";
import { CancelledError, messageOf, UserError } from "../protocol/errors";
import type { SessionEvent } from "../protocol/events";
import type { Host } from "../protocol/host";
import type { ToolchainReport } from "../protocol/toolchain";
import { Signal } from "./signal";

/** The engine, on a thread that starts when it is first needed. Neither loading it nor its work holds up the editor. */
export interface Engine {
  /** Every session's events. Listening does not start the engine. */
  readonly events: Signal<SessionEvent>;
  app(): Promise<App>;
  checkToolchain(): Promise<ToolchainReport>;
  dispose(): Promise<void>;
}

/** The two methods that answer at once. A third would be a type error here. */
function asApp(remote: Remote<App>, events: Signal<SessionEvent>): App {
  return {
    ...remote,
    subscribe: (listener) => events.listen(listener).dispose,
    toolbox() {
      let opened: ReturnType<typeof remote.toolbox> | undefined;
      const toolbox = () => (opened ??= remote.toolbox());
      return {
        tools: async () => (await toolbox()).tools(),
        call: async (...args) => (await toolbox()).call(...args),
      };
    },
  };
}

function startThread(extensionPath: string): { link: Link; ended: Promise<void> } {
  const { editor, engine } = createLinkEnds();
  const link = new Link(editor);
  const transferList = [engine.messages, engine.returns];
  const options = { name: "Faultline engine", workerData: engine, transferList };
  const worker = new Worker(path.join(extensionPath, "dist", "cli.js"), options);
  worker.on("error", (cause) => {
    const fix = 'Run "Developer: Reload Window", and then Resume. If it happens again, install Faultline again.';
    link.close(new UserError(`Faultline's engine stopped (${messageOf(cause)}). ${fix}`, { cause }));
  });
  const ended = new Promise((resolve) => worker.once("exit", resolve)).then(() => link.close(new CancelledError()));
  return { link, ended };
}

export function createEngine(extensionPath: string, host: Host): Engine {
  const events = new Signal<SessionEvent>();
  let running: Promise<Omit<Remote<Served>, "app"> & { app: App }> | undefined;

  async function start() {
    const { link, ended } = startThread(extensionPath);
    void ended.then(() => {
      running = undefined;
    });
    const served = (await link.enter(host, lendNetwork())) as Remote<Served>;
    await served.app.subscribe((event) => events.fire(event));
    return { ...served, app: asApp(served.app, events) };
  }
  const started = () => (running ??= start());

  return {
    events,
    app: async () => (await started()).app,
    checkToolchain: async () => (await started()).checkToolchain(),
    // The thread ends before it can answer, which fails the call.
    dispose: async () => running?.then(({ close }) => close()).catch(() => undefined),
  };
}
