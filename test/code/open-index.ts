import { onTestFinished } from "vitest";
import { CodeIndex } from "../../src/code/code-index";
import type { Host } from "../../src/protocol/host";
import { Workspace } from "../../src/workspace/workspace";
import { tempFolder } from "../support/temp-workspace";

/** An index of `root` that is stored under `home`, and closed when the test ends. */
export function openIndex(root: string, home = tempFolder(), host: Partial<Host> = {}): CodeIndex {
  const code = new CodeIndex(new Workspace({ roots: [root], ...host }), home);
  onTestFinished(() => code.dispose());
  return code;
}

/** The name of every definition in the index, sorted. */
export async function namesIn(code: CodeIndex): Promise<string[]> {
  return (await code.findSymbols("", 1000)).map(({ name }) => name).sort();
}
