// Loading the extension's code and calling `activate`, in real VS Code as it starts.
import { readFile, rename } from "node:fs/promises";
import path from "node:path";
import { type CodeServer, startCodeServer } from "../../test/editor/support/code-server";
import { Workbench } from "../../test/editor/support/workbench";
import type { Benchmark } from "../figures";
import { median } from "../statistics";
import { bundle } from "./support/bundle";

const WINDOWS = 5;

/** Each window has an extension host of its own, which has loaded nothing of Faultline's before. */
async function activateOnce(server: CodeServer): Promise<{ totalMs: number; queuedMs: number }> {
  const workspace = await server.copyExamples();
  const editor = await Workbench.open(server, workspace);
  await editor.page.getByRole("treeitem", { name: "activation.json" }).waitFor();
  await editor.page.close({ runBeforeUnload: true });
  return JSON.parse(await readFile(path.join(workspace, "activation.json"), "utf8"));
}

function summary(times: number[]) {
  return { value: median(times), unit: "ms", detail: `the median of ${times.map(Math.round).join(", ")} ms` };
}

const activation: Benchmark = async () => {
  const server = await startCodeServer();
  try {
    const main = path.join(server.extensionPath, "dist/extension.js");
    await rename(main, path.join(main, "../timed.js"));
    await bundle("activation-probe.ts", main);
    const windows = [];
    for (let window = 0; window < WINDOWS; window++) windows.push(await activateOnce(server));
    const own = windows.map(({ totalMs, queuedMs }) => totalMs - queuedMs);
    return [
      { measure: "Activation, less its waits for a core", ...summary(own), target: { atMost: 50 } },
      { measure: "The same by the clock", ...summary(windows.map(({ totalMs }) => totalMs)) },
    ];
  } finally {
    await server.close();
  }
};

export default activation;
