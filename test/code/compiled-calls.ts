// Compares `call_chain` with the calls that clang compiles. A call is written `caller > callee`.
import { execa } from "execa";
import type { CallNode } from "../../src/code/call-tree";
import type { CodeIndex } from "../../src/code/code-index";
import { findClang } from "../../src/process/toolchain/clang";

export interface Library {
  root: string;
  files: string[];
  flags?: string[];
}

/** The direct calls between a library's own functions: as clang compiles them, and as the index reports them. */
export async function compareCalls(
  code: CodeIndex,
  library: Library,
): Promise<{ compiled: Set<string>; reported: Set<string> }> {
  const bodies = await compiledBodies(library);
  const functions = new Set(bodies.map(({ name }) => name));
  const callsOf = (caller: string, callees: string[]) =>
    callees.filter((callee) => functions.has(callee)).map((callee) => `${caller} > ${callee}`);
  const compiled = bodies.flatMap(({ name, body }) =>
    callsOf(
      name,
      [...body.matchAll(/\bcall [^@\n]*@(\w+)\(/g)].map(([, callee = ""]) => callee),
    ),
  );

  const reported: string[] = [];
  for (const methodName of functions) {
    const { trees } = await code.callChain({ methodName, direction: "callees", depth: 1 });
    const roots = trees.callees?.filter(({ path = "" }) => library.files.includes(path) || path.endsWith(".h")) ?? [];
    reported.push(...callsOf(methodName, roots.flatMap(calleesThroughMacros)));
  }
  return { compiled: new Set(compiled), reported: new Set(reported) };
}

async function compiledBodies({ root, files, flags = [] }: Library): Promise<{ name: string; body: string }[]> {
  const { clang } = await findClang();
  const bodies = [];
  for (const file of files) {
    const args = [
      ...flags,
      "-w",
      "-O0",
      "-fno-builtin",
      "-S",
      "-emit-llvm",
      "-Xclang",
      "-disable-llvm-passes",
      "-o",
      "-",
      file,
    ];
    const { stdout } = await execa(clang, args, { cwd: root });
    for (const [, name = "", body = ""] of stdout.matchAll(/^define .*?@(\w+)\(([\s\S]*?)^}/gm))
      bodies.push({ name, body });
  }
  return bodies;
}

function calleesThroughMacros({ children }: CallNode): string[] {
  return children.flatMap((child) => (child.kind === "macro" ? calleesThroughMacros(child) : child.name));
}
