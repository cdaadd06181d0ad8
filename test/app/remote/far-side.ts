// The thread that `link.test.ts` talks to.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { workerData } from "node:worker_threads";
import { Link } from "../../../src/app/remote/link";
import { borrowNetwork, type Network } from "../../../src/app/remote/network";
import { modelTransport } from "../../../src/model/http";

let kept: () => unknown;

const farSide = {
  echo: (value: unknown) => value,
  callBack: (callback: () => unknown) => callback(),
  callTwice: (callback: () => number) => [callback(), callback()],
  keep(callback: () => unknown) {
    kept = callback;
  },
  callKept: () => kept(),
  async collectGarbage() {
    setFlagsFromString("--expose-gc");
    runInNewContext("gc")();
    await sleep(10);
  },
  async untilAborted({ signal }: { signal: AbortSignal }) {
    if (!signal.aborted) await once(signal, "abort");
    throw signal.reason;
  },
  async takeTwo(open: () => AsyncIterable<string>) {
    const taken: string[] = [];
    for await (const piece of open()) if (taken.push(piece) === 2) break;
    return taken;
  },
  async post(kind: keyof Network, url: string, body: string, onPiece: () => void, signal?: AbortSignal) {
    const { fetch } = kind === "model" ? modelTransport : globalThis;
    const response = await fetch(url, { method: "POST", headers: { authorization: "Bearer key" }, body, signal });
    let text = "";
    for await (const piece of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
      text += piece;
      onPiece();
    }
    return { status: response.status, headers: Object.fromEntries(response.headers), text };
  },
};

export type FarSide = typeof farSide;

new Link(workerData, (network: Network) => {
  borrowNetwork(network);
  return farSide;
});
