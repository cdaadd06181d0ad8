import { once } from "node:events";
import path from "node:path";
import { Worker } from "node:worker_threads";
import { build } from "esbuild";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { createLinkEnds, Link, type Remote } from "../../../src/app/remote/link";
import { lendNetwork } from "../../../src/app/remote/network";
import { CancelledError, UserError } from "../../../src/protocol/errors";
import { scriptedModel } from "../../support/scripted-model";
import type { FarSide } from "./far-side";

let code: string;
let far: Remote<FarSide>;
const workers: Worker[] = [];

async function connect() {
  const { editor, engine } = createLinkEnds();
  workers.push(new Worker(code, { eval: true, workerData: engine, transferList: [engine.messages, engine.returns] }));
  const link = new Link(editor);
  return { link, far: (await link.enter(lendNetwork())) as Remote<FarSide> };
}

beforeAll(async () => {
  const entryPoints = [path.join(import.meta.dirname, "far-side.ts")];
  const { outputFiles } = await build({ entryPoints, bundle: true, platform: "node", keepNames: true, write: false });
  code = outputFiles[0]?.text ?? "";
  ({ far } = await connect());
});

afterAll(() => Promise.all(workers.map((worker) => worker.terminate())));

describe("a value", () => {
  it.each([
    ["nested data", { list: [1, null, undefined, { text: "é" }] }],
    ["a map", new Map([["/a b.c", "int x;"]])],
    ["bytes", new Uint8Array([0, 255])],
    ["a field named __proto__", JSON.parse('{ "__proto__": { "polluted": true } }')],
  ])("comes back the same: %s", async (_name, value) => {
    expect(await far.echo(value)).toStrictEqual(value);
  });

  it("may be a proxy, as the editor's settings are", async () => {
    expect(await far.echo({ fuzz: new Proxy({ time: 2 }, {}) })).toEqual({ fuzz: { time: 2 } });
  });

  it("fails its call, in either direction, if it cannot be copied", async () => {
    await expect(far.echo(Symbol())).rejects.toThrow(/cloned/);
    await expect(far.callBack(() => Symbol())).rejects.toThrow(/cloned/);
  });
});

describe("a callback", () => {
  it("answers at once if it is synchronous, with what holds at that time", async () => {
    let count = 0;
    expect(await far.callTwice(() => ++count)).toEqual([1, 2]);
  });

  it("may call the engine while the engine waits for it", async () => {
    expect(await far.callBack(() => far.echo("inner"))).toBe("inner");
  });

  it("stays usable until the engine has let go of it", async () => {
    await far.keep(() => "kept");
    await far.collectGarbage();
    expect(await far.callKept()).toBe("kept");
  });
});

describe("an error", () => {
  it("keeps its class, action and cause, there and back", async () => {
    const cause = Object.assign(new Error("refused"), { code: "ECONNREFUSED" });
    const failure = await far
      .callBack(() => {
        throw new UserError("No clang.", { action: "doctor", cause });
      })
      .catch((error: unknown) => error);
    expect(failure).toBeInstanceOf(UserError);
    expect(failure).toMatchObject({ message: "No clang.", action: "doctor", cause: { code: "ECONNREFUSED" } });
  });
});

describe("a signal", () => {
  it.each(["before", "during"])("that is aborted %s the call gives its reason", async (when) => {
    const controller = new AbortController();
    if (when === "before") controller.abort(new CancelledError());
    const waiting = far.untilAborted({ signal: controller.signal });
    controller.abort(new CancelledError());
    await expect(waiting).rejects.toBeInstanceOf(CancelledError);
  });
});

it("streams from the editor, and closes a stream that is left early", async () => {
  let closed = false;
  async function* pieces() {
    try {
      yield* ["a", "b", "c"];
    } finally {
      closed = true;
    }
  }
  expect(await far.takeTwo(pieces)).toEqual(["a", "b"]);
  expect(closed).toBe(true);
});

it("fails open and later calls once it is closed", async () => {
  const { link, far } = await connect();
  const waiting = far.untilAborted({ signal: new AbortController().signal });
  link.close(new Error("Gone."));
  await expect(waiting).rejects.toThrow("Gone.");
  await expect(far.echo(1)).rejects.toThrow("Gone.");
});

describe.each(["general", "model"] as const)("a %s request", (kind) => {
  const ask = (baseUrl: string, onPiece = () => {}, signal?: AbortSignal) =>
    far.post(kind, `${baseUrl}/chat/completions`, '{"model":"é","messages":[]}', onPiece, signal);

  it("carries its body and headers, and brings back a refusal's", async () => {
    const server = await scriptedModel([
      { error: { status: 429, message: "Later.", headers: { "retry-after": "7" } } },
    ]);
    const { status, headers, text } = await ask(server.baseUrl).finally(server.close);
    expect([server.requests[0]?.model, server.authorizations[0]]).toEqual(["é", "Bearer key"]);
    expect([status, headers["retry-after"], JSON.parse(text).error.message]).toEqual([429, "7", "Later."]);
  });

  it("streams, and ends when it is aborted", async () => {
    const server = await scriptedModel([{ text: "Half", ending: "hang" }]);
    const controller = new AbortController();
    const reply = ask(server.baseUrl, () => controller.abort(), controller.signal);
    await Promise.all([once(controller.signal, "abort"), expect(reply).rejects.toThrow(/abort/i)]);
    await server.close();
  });
});
