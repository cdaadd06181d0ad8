import { readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { createEngine } from "../../src/extension/engine";
import { CancelledError, UserError } from "../../src/protocol/errors";
import type { SessionEvent } from "../../src/protocol/events";
import type { Host } from "../../src/protocol/host";
import type { EditorModel } from "../../src/protocol/providers";
import { assetPath } from "../../src/workspace/locations";
import { tempFolder } from "../support/temp-workspace";

function engineFor(root: string, given: Partial<Host> = {}, extensionPath = assetPath()) {
  const engine = createEngine(extensionPath, {
    roots: [root],
    trusted: () => true,
    settings: () => ({}),
    apiKey: async () => undefined,
    approve: async () => ({ answer: "approved" }),
    ...given,
  });
  onTestFinished(() => engine.dispose());
  return engine;
}

const withModel = (send: EditorModel["send"]): Partial<Host> => ({
  settings: () => ({ model: "vscode/vendor/name", sandbox: false }),
  editorModel: async () => ({ contextTokens: 100_000, send }),
});

describe("the engine on its thread", () => {
  it("sees the host as it is at each call", async () => {
    const root = tempFolder({ "a.c": "int saved(void) { return 0; }\n" });
    const buffers = new Map<string, string>();
    const app = await engineFor(root, { unsavedBuffers: () => buffers, trusted: () => false }).app();
    const read = () => app.toolbox().call("read_file", '{"path":"a.c"}', new AbortController().signal);
    expect(JSON.stringify(await read())).toContain("int saved");
    buffers.set(path.join(root, "a.c"), "int typed(void);\n");
    expect(JSON.stringify(await read())).toContain("int typed");
    await expect(app.fuzz({ file: "a.c" })).rejects.toBeInstanceOf(UserError);
  });

  it("streams from one of the editor's models, and stops it", async () => {
    const controller = new AbortController();
    let modelsSignal: AbortSignal | undefined;
    const engine = engineFor(
      tempFolder(),
      withModel(async function* (_messages, _tools, signal) {
        modelsSignal = signal;
        yield { text: "Half of an answer" };
        await new Promise(() => {});
      }),
    );
    const events: SessionEvent[] = [];
    engine.events.listen((event) => {
      events.push(event);
      if (JSON.stringify(event).includes("Half of")) controller.abort(new CancelledError());
    });
    const asked = (await engine.app()).ask({ text: "Why?" }, { signal: controller.signal });
    await expect(asked).rejects.toBeInstanceOf(CancelledError);
    expect(modelsSignal?.aborted).toBe(true);
    expect(events.map(({ seq }) => seq)).toEqual(events.map((_event, index) => index + 1));
    expect(events.at(-1)).toMatchObject({ type: "complete", cancelled: true });
  });

  it("ends its programs when it is disposed of", async () => {
    const root = tempFolder();
    const call = { id: "1", name: "run_command", arguments: '{"command":"echo $$ > pid; exec sleep 300"}' };
    const engine = engineFor(
      root,
      withModel(async function* () {
        yield { call };
      }),
    );
    const asked = (await engine.app()).ask({ text: "Wait." }).catch((error: unknown) => error);
    const pid = () => Number(readFileSync(path.join(root, "pid"), "utf8"));
    await expect.poll(pid, { timeout: 30_000 }).toBeGreaterThan(0);
    await engine.dispose();
    expect(await asked).toBeInstanceOf(CancelledError);
    expect(() => process.kill(pid(), 0)).toThrow(/ESRCH/);
  });

  it("says what to do if it cannot start", async () => {
    const engine = engineFor(tempFolder(), {}, tempFolder());
    await expect(engine.app()).rejects.toThrow(/engine stopped \(Cannot find module.*install Faultline again/s);
  });
});
