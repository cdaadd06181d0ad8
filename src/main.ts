// One bundle is both the command line and the extension's engine thread, so that the engine ships once.
import { isMainThread, workerData } from "node:worker_threads";

if (isMainThread) void import("./cli/main");
else void import("./app/remote/serve").then(({ serveEngine }) => serveEngine(workerData));
