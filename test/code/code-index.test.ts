import { execFileSync } from "node:child_process";
import { rmSync, utimesSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import type { CodeIndex } from "../../src/code/code-index";
import { ParserThread } from "../../src/code/parser-thread";
import { CancelledError } from "../../src/protocol/errors";
import { assetPath } from "../../src/workspace/locations";
import { tempFolder } from "../support/temp-workspace";
import { testRun } from "../support/test-run";

async function namesIn(code: CodeIndex): Promise<string[]> {
  return (await code.callGraph()).graph.names();
}

/** The files that are handed to the parser from now on. */
function watchParsing(): () => string[] {
  const spy = vi.spyOn(ParserThread.prototype, "outline");
  onTestFinished(() => spy.mockRestore());
  return () => spy.mock.calls.map(([file]) => file);
}

describe("CodeIndex", () => {
  it("outlines one file, even an ignored one, and reads no other", async () => {
    const { code } = testRun(tempFolder({ "a.c": "int f() {}", "b.c": "int g() {}", ".gitignore": "a.c" }));
    const parsed = watchParsing();
    expect(await code.symbolsIn("a.c")).toMatchObject([{ name: "f", kind: "function", line: 1, endLine: 1 }]);
    expect(await code.symbolsIn(".gitignore")).toEqual([]);
    expect(parsed()).toEqual(["a.c"]);
  });

  it("sees an edit that keeps the size and the time, a new file and a deleted one", async () => {
    const root = tempFolder({ "a.c": "int old() {}", "b.c": "int gone() {}", "same.c": "int same() {}" });
    const file = path.join(root, "a.c");
    utimesSync(file, 1, 1);
    const { code } = testRun(root);
    expect((await code.search("old gone", 5)).hits).toHaveLength(2);

    const parsed = watchParsing();
    writeFileSync(file, "int now() {}");
    utimesSync(file, 1, 1);
    writeFileSync(path.join(root, "c.c"), "int added() {}");
    rmSync(path.join(root, "b.c"));
    expect(await namesIn(code)).toEqual(["now", "added", "same"]);
    expect((await code.search("old gone now", 5)).hits).toMatchObject([{ name: "now" }]);
    expect(parsed().sort()).toEqual(["a.c", "c.c"]);
  });

  it("follows an unsaved buffer, and goes back to the file when it is discarded", async () => {
    const root = tempFolder({ "a.c": "int saved() {}" });
    const buffers = new Map([[path.join(root, "a.c"), "int typed() {}"]]);
    const { code } = testRun(root, { host: { unsavedBuffers: () => buffers } });
    expect(await namesIn(code)).toEqual(["typed"]);
    buffers.clear();
    expect(await namesIn(code)).toEqual(["saved"]);
  });

  it("covers every root, without ignored files and hidden folders", async () => {
    const second = tempFolder({ "b.c": "int second() {}" });
    const first = tempFolder({
      "a.c": "int first() {}",
      ".old/a.c": "int x() {}",
      "out/a.c": "int y() {}",
      ".gitignore": "out",
    });
    const { code } = testRun(first, { host: { roots: [first, second] } });
    expect((await namesIn(code)).sort()).toEqual(["first", "second"]);
  });

  it("names the files that it leaves out", async () => {
    const { code } = testRun(tempFolder({ "a.c": "", "big.c": "int x;\n".repeat(400_000), "blob.c": Buffer.alloc(8) }));
    expect((await code.callGraph()).skipped).toEqual(["big.c", "blob.c"]);
  });

  it("sees an edit to a file that had long been unchanged", async () => {
    const root = tempFolder({ "a.c": "int old() {}" });
    const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 3_600_000);
    onTestFinished(() => clock.mockRestore());
    const { code } = testRun(root);
    expect(await namesIn(code)).toEqual(["old"]);
    expect((await code.search("old", 1)).hits).toHaveLength(1);
    writeFileSync(path.join(root, "a.c"), "int longer() {}");
    expect(await namesIn(code)).toEqual(["longer"]);
  });

  it("stops when cancelled, without disturbing another question", async () => {
    const { code } = testRun(tempFolder({ "a.c": "int f() {}" }));
    const controller = new AbortController();
    const cancelled = code.search("f", 1, controller.signal);
    const other = namesIn(code);
    controller.abort(new CancelledError());
    await expect(cancelled).rejects.toThrow(CancelledError);
    expect(await other).toEqual(["f"]);
  });

  it("lets the process end while its thread is idle", async () => {
    const { build } = await import("esbuild");
    const script = path.join(tempFolder(), "idle.cjs");
    const contents = `import { ParserThread } from "./src/code/parser-thread";
      const parser = new ParserThread();
      parser.outline("a.py", "def f(): pass").then(() => parser.outline("a.py", "def g(): pass"))
        .then(({ symbols }) => console.log(symbols[0].name));`;
    const define = { "import.meta.url": JSON.stringify(new URL("../../dist/idle.cjs", import.meta.url)) };
    await build({
      stdin: { contents, resolveDir: assetPath() },
      bundle: true,
      platform: "node",
      outfile: script,
      define,
    });
    expect(execFileSync(process.execPath, [script], { encoding: "utf8", timeout: 50_000 })).toBe("g\n");
  });
});
