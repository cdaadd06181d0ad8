// The entry of the thread that parses. `ParserThread` is the other end.
import { parentPort, workerData } from "node:worker_threads";
import { createOutliner } from "./parse";

const outliner = createOutliner(workerData);

// An error is left to end the thread, since WebAssembly that has trapped cannot be used again.
parentPort?.on("message", async ({ file, text }: { file: string; text: string }) => {
  parentPort?.postMessage(await (await outliner)(file, text));
});
