import { callTool } from "../../../src/agent/tool";
import { codeTools } from "../../../src/agent/tools";
import { extractXml } from "../../../src/chat/tools/extract-xml";
import type { Host } from "../../../src/protocol/host";
import { tempFolder } from "../../support/temp-workspace";
import { testRun } from "../../support/test-run";

/** A workspace with the given files, and a way to call tools on it as a model does. */
export function toolBench(
  files: Record<string, string | Uint8Array>,
  host: (root: string) => Partial<Host> = () => ({}),
) {
  const root = tempFolder(files);
  const run = testRun(root, { host: host(root) });
  const call = (name: string, args: object) =>
    callTool([...codeTools, extractXml], { name, arguments: JSON.stringify(args) }, run, run);
  return { root, run, call };
}
