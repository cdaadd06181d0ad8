// `call_chain` against the direct calls in the code that clang generates.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { globSync } from "tinyglobby";
import { CodeIndex } from "../../src/code/code-index";
import { Workspace } from "../../src/workspace/workspace";
import { compareCalls } from "../../test/code/compiled-calls";
import { debianSource } from "../../test/support/third-party";
import type { Benchmark, Figure } from "../figures";

const YAML_VERSION = ['STRING="0"', "MAJOR=0", "MINOR=0", "PATCH=0"].map((part) => `-DYAML_VERSION_${part}`);

const LIBRARIES = [
  { name: "zlib", sources: ["*.c"], flags: [] },
  { name: "lz4", sources: ["lib/*.c"], flags: [] },
  { name: "lua5.4", sources: ["src/*.c", "!src/lua.c", "!src/luac.c"], flags: [] },
  { name: "libyaml", sources: ["src/*.c"], flags: ["-Iinclude", ...YAML_VERSION] },
];

async function measure({ name, sources, flags }: (typeof LIBRARIES)[number], home: string): Promise<Figure[]> {
  const root = await debianSource(name, { patched: false });
  const code = new CodeIndex(new Workspace({ roots: [root] }), home);
  const library = { root, files: globSync(sources, { cwd: root }), flags };
  const { compiled, reported } = await compareCalls(code, library).finally(() => code.dispose());
  const share = (measure: string, calls: Set<string>, others: Set<string>): Figure => {
    const wrong = [...calls].filter((call) => !others.has(call));
    if (wrong.length > 0) console.error(`${name}, against ${measure}: ${wrong.join(", ")}`);
    const right = calls.size - wrong.length;
    const value = (100 * right) / calls.size;
    return {
      measure: `${name}: ${measure}`,
      value,
      unit: "%",
      target: { atLeast: 95 },
      detail: `${right} of ${calls.size}`,
    };
  };
  return [share("precision", reported, compiled), share("recall", compiled, reported)];
}

const benchmark: Benchmark = async () => {
  const home = mkdtempSync(path.join(tmpdir(), "faultline-calls-"));
  try {
    const figures: Figure[] = [];
    for (const library of LIBRARIES) figures.push(...(await measure(library, home)));
    return figures;
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
};

export default benchmark;
