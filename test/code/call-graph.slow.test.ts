import { execFileSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import type { CallGraph } from "../../src/code/call-graph";
import type { Located } from "../../src/code/resolve";
import { findClang } from "../../src/process/toolchain/clang";
import { testRun } from "../support/test-run";
import { debianSource } from "../support/third-party";

/** The functions that clang compiles from `files`, and the direct calls between them. */
async function compiledCalls(root: string, files: string[]): Promise<{ functions: Set<string>; calls: Set<string> }> {
  const { clang } = await findClang();
  const flags = ["-w", "-O0", "-fno-builtin", "-S", "-emit-llvm", "-o", "-"];
  const bodies = files.flatMap((file) => {
    const assembly = execFileSync(clang, [...flags, file], { cwd: root, encoding: "utf8", maxBuffer: 1e8 });
    return [...assembly.matchAll(/^define .*?@(\w+)\(([\s\S]*?)^}/gm)].map(([, name = "", body = ""]) => ({
      name,
      body,
    }));
  });
  const functions = new Set(bodies.map(({ name }) => name));
  const calls = bodies.flatMap(({ name, body }) =>
    [...body.matchAll(/\bcall [^@\n]*@(\w+)\(/g)].flatMap(([, callee = ""]) =>
      functions.has(callee) ? `${name} > ${callee}` : [],
    ),
  );
  return { functions, calls: new Set(calls) };
}

/** The functions that one calls, itself or through macros. */
function calleeNames(graph: CallGraph, caller: Located): string[] {
  const expanding = new Set([caller]);
  const names: string[] = [];
  for (const current of expanding) {
    for (const target of graph.callees(current).flatMap(({ targets }) => targets)) {
      if (target.symbol.kind === "macro") expanding.add(target);
      else names.push(target.symbol.name);
    }
  }
  return names;
}

describe("the call graph of a real library", () => {
  it.each([
    { name: "cjson", patched: true, files: ["cJSON.c", "cJSON_Utils.c"] },
    { name: "md4c", patched: false, files: ["src/md4c.c", "src/md4c-html.c", "src/entity.c"] },
  ])("is the one that clang compiles for $name", async ({ name, patched, files }) => {
    const root = await debianSource(name, { patched });
    const { functions, calls } = await compiledCalls(root, files);
    const { graph } = await testRun(root).code.callGraph();

    const found = [...functions]
      .flatMap((caller) => graph.named(caller).filter(({ file }) => files.includes(file.path)))
      .flatMap((caller) =>
        calleeNames(graph, caller).flatMap((callee) =>
          functions.has(callee) ? `${caller.symbol.name} > ${callee}` : [],
        ),
      );
    expect(calls.size).toBeGreaterThan(200);
    expect(new Set(found)).toEqual(calls);
  });
});
