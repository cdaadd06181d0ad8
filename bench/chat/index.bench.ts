// The index on a million lines of CPython's C and Python.
import { hash } from "node:crypto";
import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import treeSitter from "@vscode/tree-sitter-wasm";
import { build } from "esbuild";
import { execa } from "execa";
import { globSync } from "tinyglobby";
import { languageOf } from "../../src/code/languages";
import { assetPath } from "../../src/workspace/locations";
import { realModel } from "../../test/code/embedding/real-model";
import { debianSource } from "../../test/support/third-party";
import type { Benchmark, Figure } from "../figures";
import { timed } from "../statistics";
import type { Session } from "./index/session";

const LINES = 1_000_000;

/** Copies source files, in the order of their paths' hashes, until there are a million lines. */
function copyLines(source: string, root: string): string[] {
  const all = globSync("**/*.{c,h,py}", { cwd: source }).sort((a, b) => hash("sha1", a).localeCompare(hash("sha1", b)));
  const files: string[] = [];
  let lines = 0;
  for (const file of all) {
    if (lines >= LINES) return files;
    cpSync(path.join(source, file), path.join(root, file));
    lines += readFileSync(path.join(root, file), "utf8").split("\n").length - 1;
    files.push(file);
  }
  throw new Error(`${source} has only ${lines} lines.`);
}

/** The processor time that tree-sitter takes to parse the files, and do nothing else. */
async function bareParseMs(root: string, files: string[]): Promise<number> {
  await treeSitter.Parser.init({ locateFile: (name: string) => assetPath("dist/grammars", name) });
  const before = process.cpuUsage();
  for (const grammar of ["cpp", "python"]) {
    const language = await treeSitter.Language.load(assetPath("dist/grammars", `tree-sitter-${grammar}.wasm`));
    const parser = new treeSitter.Parser().setLanguage(language);
    for (const file of files.filter((name) => languageOf(name)?.grammar === grammar)) {
      parser.parse(readFileSync(path.join(root, file), "utf8"))?.delete();
    }
  }
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

/** In a bundle and a process of its own, so that its memory is the product's alone. */
async function runSession(scratch: string, args: string[]): Promise<Session> {
  const outfile = path.join(scratch, "session.cjs");
  const define = { "import.meta.url": JSON.stringify(pathToFileURL(assetPath("dist/session.cjs"))) };
  await build({
    entryPoints: [assetPath("bench/chat/index/session.ts")],
    bundle: true,
    platform: "node",
    outfile,
    define,
  });
  return JSON.parse((await execa(process.execPath, [outfile, ...args])).stdout);
}

const seconds = (ms: number) => `${(ms / 1000).toFixed(1)} s`;

function figuresOf(session: Session, files: number, bareMs: number, commandMs: number): Figure[] {
  const { indexing, warm, change, chainMs, memoryMb, withModelMb, skipped } = session;
  return [
    {
      measure: "First answer, as a share of the time to index",
      value: (100 * indexing.firstMs) / indexing.wallMs,
      unit: "%",
      target: { atMost: 25 },
      detail: `${seconds(indexing.firstMs)} of ${seconds(indexing.wallMs)}; ${files} files, ${skipped.length} left out`,
    },
    {
      measure: "Processor time to index, beside a bare parse",
      value: indexing.cpuMs / bareMs,
      unit: "×",
      target: { atMost: 2 },
      detail: `${seconds(indexing.cpuMs)} and ${seconds(bareMs)}; the main thread's longest pause was ${indexing.longestPauseMs.toFixed(0)} ms`,
    },
    {
      measure: "Peak memory of the process",
      value: memoryMb,
      unit: "MB",
      target: { atMost: 500 },
      detail: `after indexing, searching and a first call_chain, which took ${seconds(chainMs)}`,
    },
    {
      measure: "Peak memory once the local embedding model runs too",
      value: withModelMb,
      unit: "MB",
      target: { atMost: 500 },
      detail: "",
    },
    {
      measure: "A warm query by words, beside one ripgrep pass",
      value: warm.queryMs / warm.ripgrepMs,
      unit: "×",
      target: { atMost: 1 },
      detail: `medians of ${warm.queryMs.toFixed(0)} and ${warm.ripgrepMs.toFixed(0)} ms`,
    },
    {
      measure: "Files parsed after one changed",
      value: change.parsed,
      unit: "",
      target: { atMost: 1 },
      detail: `found ${change.ms.toFixed(0)} ms later`,
    },
    {
      measure: "`faultline tool semantic_search` on the stored index",
      value: commandMs / 1000,
      unit: "s",
      detail: "a new process",
    },
  ];
}

const benchmark: Benchmark = async () => {
  const scratch = mkdtempSync(path.join(tmpdir(), "faultline-index-"));
  const [root, home] = [path.join(scratch, "code"), path.join(scratch, "home")];
  try {
    const files = copyLines(await debianSource("python3.11", { patched: false }), root);
    const bareMs = await bareParseMs(root, files);
    const session = await runSession(scratch, [root, home, await realModel()]);
    const args = [assetPath("dist/cli.js"), "tool", "semantic_search", '{"query": "resize a hash table"}'];
    const command = await timed(() => execa(process.execPath, args, { cwd: root, env: { FAULTLINE_HOME: home } }));
    return figuresOf(session, files.length, bareMs, command.ms);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
};

export default benchmark;
