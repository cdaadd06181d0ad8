import { createRequire } from "node:module";
import path from "node:path";
import type { App } from "../app/api";
import type { SessionEvent } from "../protocol/events";
import type { Host } from "../protocol/host";
import type { ToolchainReport } from "../protocol/toolchain";
import { Signal } from "./signal";

/** The engine's bundle, which is loaded when it is first needed. */
export interface Engine {
  /** Every session's events. Listening does not load the engine. */
  readonly events: Signal<SessionEvent>;
  app(): Promise<App>;
  checkToolchain(): Promise<ToolchainReport>;
  dispose(): Promise<void>;
}

export function createEngine(extensionPath: string, host: Host): Engine {
  const events = new Signal<SessionEvent>();
  let app: App | undefined;

  function bundle(): typeof import("../app") {
    // A require that the bundler cannot follow, so that the engine stays a bundle of its own.
    const file = path.join(extensionPath, "dist", "engine.js");
    return createRequire(file)(file);
  }

  return {
    events,
    async app() {
      if (!app) {
        app = bundle().createApp(host);
        app.subscribe((event) => events.fire(event));
      }
      return app;
    },
    checkToolchain: async () => bundle().checkToolchain(),
    dispose: async () => app?.dispose(),
  };
}
