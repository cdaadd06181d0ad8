// A worker that looks at the main thread from outside. When an input is late, or memory runs short, it has the
// debugger interrupt that thread, which can then read its own stack, even inside a regular expression.
const { Session } = require("node:inspector");
const { workerData } = require("node:worker_threads");

const { deadline, mostBytes, handler } = workerData;
const POLL_MS = 10;
let session;

setInterval(() => {
  const due = Number(Atomics.load(deadline, 0));
  const isShort = due > 0 && process.memoryUsage.rss() > mostBytes;
  if (!isShort && (due === 0 || Date.now() < due)) return;
  if (!session) {
    session = new Session();
    session.connectToMainThread();
  }
  session.post("Runtime.evaluate", { expression: `${handler}("${isShort ? "out-of-memory" : "timeout"}")` });
}, POLL_MS);
