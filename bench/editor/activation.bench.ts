// Loading the extension's code and calling `activate`, as VS Code itself times them.
import { type CodeServer, startCodeServer } from "../../test/editor/support/code-server";
import { Workbench } from "../../test/editor/support/workbench";
import type { Benchmark } from "../figures";
import { median } from "../statistics";

const WINDOWS = 5;

/** Each window has an extension host of its own, which has loaded nothing of Faultline's before. */
async function activationMs(server: CodeServer): Promise<number> {
  const editor = await Workbench.open(server, await server.copyExamples());
  await editor.runCommand("Developer: Show Running Extensions");
  const time = editor.page.locator(".extension", { hasText: "Faultline" }).locator(".activation-time");
  const text = await time.filter({ hasText: /\dms/ }).innerText();
  await editor.page.close({ runBeforeUnload: true });
  return Number(/(\d+)ms/.exec(text)?.[1]);
}

const activation: Benchmark = async () => {
  const server = await startCodeServer();
  try {
    const times: number[] = [];
    for (let window = 0; window < WINDOWS; window++) times.push(await activationMs(server));
    const detail = `the median of ${times.join(", ")} ms`;
    return [{ measure: "Activation", value: median(times), unit: "ms", target: { atMost: 50 }, detail }];
  } finally {
    await server.close();
  }
};

export default activation;
