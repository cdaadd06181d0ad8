// The engine on a thread of its own. `src/extension/engine.ts` is the other end.
import type { Host } from "../../protocol/host";
import { checkToolchain, createApp } from "..";
import { Link, type LinkEnd } from "./link";
import { borrowNetwork, type Network } from "./network";

function open(host: Host, network: Network) {
  borrowNetwork(network);
  const app = createApp(host);
  return {
    app,
    checkToolchain,
    /** Ends this thread alone. Unlike `terminate`, it runs the handlers that tidy up. */
    close: () => app.dispose().finally(() => process.exit()),
  };
}

export type Served = ReturnType<typeof open>;

export function serveEngine(end: LinkEnd): void {
  // As on the extension host's own thread, a stray error must not end every run.
  process.on("uncaughtException", (error) => console.error("Faultline:", error));
  new Link(end, open);
}
