import { execFileSync } from "node:child_process";
import { readdirSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { CancelledError } from "../../src/protocol/errors";
import { assetPath } from "../../src/workspace/locations";
import { tempFolder } from "../support/temp-workspace";
import { namesIn, openIndex } from "./open-index";

describe("CodeIndex", () => {
  it("outlines one file, even an ignored one, with no index", async () => {
    const home = tempFolder();
    const code = openIndex(tempFolder({ "a.c": "int f() {}", "b.c": "int g() {}", ".gitignore": "a.c" }), home);
    expect(await code.symbolsIn("a.c")).toMatchObject([{ name: "f", kind: "function", line: 1, endLine: 1 }]);
    expect(await code.symbolsIn(".gitignore")).toEqual([]);
    await code.dispose();
    expect(readdirSync(home)).toEqual([]);
  });

  it("sees an edit that keeps the size and the time, a new file and a deleted one, and parses no other", async () => {
    const root = tempFolder({ "a.c": "int old() {}", "b.c": "int gone() {}", "same.c": "int same() {}" });
    const file = path.join(root, "a.c");
    utimesSync(file, 1, 1);
    const code = openIndex(root);
    expect((await code.search("old gone", 5)).hits).toHaveLength(2);
    expect((await code.callChain({ methodName: "gone", depth: 1 })).definitions).toBe(1);

    writeFileSync(file, "int now() {}");
    utimesSync(file, 1, 1);
    writeFileSync(path.join(root, "c.c"), "int added() {}");
    rmSync(path.join(root, "b.c"));
    expect(await namesIn(code)).toEqual(["added", "now", "same"]);
    expect((await code.search("old gone now", 5)).hits).toMatchObject([{ name: "now" }]);
    expect((await code.callChain({ methodName: "gone", depth: 1 })).definitions).toBe(0);
    expect((await code.build()).parsed).toBe(3 + 2);
  });

  it("follows calls through an edit, a rename, swapped folders and an unsaved buffer", async () => {
    const root = tempFolder({
      "lib.c": "int leaf() {}",
      "now/a.c": "int one() { leaf(); }",
      ".other/a.c": "int two() { leaf(); }",
    });
    const at = (file: string) => path.join(root, file);
    const buffers = new Map<string, string>();
    const code = openIndex(root, tempFolder(), { unsavedBuffers: () => buffers });
    const callers = async () => {
      const { trees } = await code.callChain({ methodName: "leaf", depth: 1 });
      return trees.callers?.[0]?.children.map(({ name, path }) => `${path} ${name}`);
    };
    expect(await callers()).toEqual(["now/a.c one"]);
    renameSync(at("now"), at(".old"));
    renameSync(at(".other"), at("now"));
    expect(await callers()).toEqual(["now/a.c two"]);
    renameSync(at("now/a.c"), at("b.c"));
    expect(await callers()).toEqual(["b.c two"]);
    writeFileSync(at("b.c"), "int two() { none(); }");
    expect(await callers()).toEqual([]);
    buffers.set(at("b.c"), "int typed() { leaf(); }");
    expect(await callers()).toEqual(["b.c typed"]);
  });

  it("follows an unsaved buffer, and goes back to the file when it is discarded", async () => {
    const root = tempFolder({ "a.c": "int saved() {}" });
    const buffers = new Map([[path.join(root, "a.c"), "int typed() {}"]]);
    const code = openIndex(root, tempFolder(), { unsavedBuffers: () => buffers });
    expect(await namesIn(code)).toEqual(["typed"]);
    buffers.clear();
    expect(await namesIn(code)).toEqual(["saved"]);
  });

  it("covers every root, without ignored files and hidden folders", async () => {
    const hidden = { ".config/lib/b.c": "int second() {}", ".config/lib/.old/b.c": "int z() {}" };
    const second = path.join(tempFolder(hidden), ".config/lib");
    const first = tempFolder({
      "a.c": "int first() {}",
      ".old/a.c": "int x() {}",
      "out/a.c": "int y() {}",
      ".gitignore": "out",
    });
    expect(await namesIn(openIndex(first, tempFolder(), { roots: [first, second] }))).toEqual(["first", "second"]);
  });

  it("names the files that it leaves out", async () => {
    const code = openIndex(tempFolder({ "a.c": "", "big.c": "int x;\n".repeat(400_000), "blob.c": Buffer.alloc(8) }));
    expect((await code.search("x", 1)).skipped).toEqual(["big.c", "blob.c"]);
  });

  it("finds symbols by a part of their name: exact, then by its start, then anywhere", async () => {
    const code = openIndex(tempFolder({ "a.py": "def reparse(): 0\ndef parse_all(): 0\nclass T:\n def Parse(): 0" }));
    const names = async (query: string) => (await code.findSymbols(query, 9)).map((found) => found.qualifiedName);
    expect(await names("parse")).toEqual(["T.Parse", "parse_all", "reparse"]);
    expect(await names("t.par")).toEqual(["T.Parse"]);
  });

  it("answers from the likeliest files of a large workspace before it has read the rest", async () => {
    const filler = "Nothing of note is written here.\n".repeat(3000);
    const notes = Array.from({ length: 40 }, (_, index) => [`notes/${index}.txt`, filler]);
    const code = openIndex(tempFolder({ ...Object.fromEntries(notes), "z.md": "# Retries\nWith backoff." }));
    expect(await code.search("retry backoff", 1)).toMatchObject({
      hits: [{ path: "z.md" }],
      indexed: { done: 1, total: 41 },
    });
    await expect.poll(async () => (await code.search("retry", 1)).indexed.done, { timeout: 50_000 }).toBe(41);
  });

  it("stops when cancelled, without disturbing another question", async () => {
    const code = openIndex(tempFolder({ "a.c": "int f() {}" }));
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
