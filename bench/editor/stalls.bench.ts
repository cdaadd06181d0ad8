// The longest that the extension host's thread is held up while Faultline fuzzes, verifies and indexes.
import { cp, readFile } from "node:fs/promises";
import path from "node:path";
import { startCodeServer } from "../../test/editor/support/code-server";
import { runSuite } from "../../test/editor/support/run-suite";
import { debianSource } from "../../test/support/third-party";
import type { Benchmark, Figure } from "../figures";
import { bundle } from "./support/bundle";
import { CONTROL_MS, RESULTS_FILE, type Stall, type Stalls } from "./support/stalls";

const INDEXED_FOLDERS = ["Include", "Objects", "Python"];

function figure(measure: string, stall: Stall, target?: Figure["target"]): Figure {
  const [queued, own, seconds] = [stall.queuedMs, stall.ownLongestMs, stall.seconds].map(Math.round);
  const detail = `in ${seconds} s; ${queued} ms of it waiting for a core; with no such waits, ${own} ms`;
  return { measure, value: stall.longestMs, unit: "ms", target, detail };
}

const stalls: Benchmark = async () => {
  const cpython = await debianSource("python3.11", { patched: false });
  const server = await startCodeServer();
  try {
    const workspace = await server.copyExamples();
    // Beside the workspace until the index is timed, so that the runs before it do not read it.
    for (const folder of INDEXED_FOLDERS) {
      await cp(path.join(cpython, folder), path.join(workspace, "../cpython", folder), { recursive: true });
    }
    await server.configure({ "faultline.fuzz.time": 10, "faultline.search.embeddings": "off" });
    const suite = path.join(server.extensionPath, "stall-suite.js");
    await bundle("stall-suite.ts", suite);
    await runSuite(server, suite, workspace);

    const found: Stalls = JSON.parse(await readFile(path.join(workspace, RESULTS_FILE), "utf8"));
    const limit = { atMost: 100 };
    return [
      figure("Longest stall in two fuzz runs, the engine's start included", found.fuzz, limit),
      figure("Longest stall in a verify run", found.verify, limit),
      figure("Longest stall in an index build", found.index, limit),
      figure("Longest stall with Faultline idle", found.idle),
      figure(`A stall of ${CONTROL_MS} ms, made on purpose`, found.control, { atLeast: CONTROL_MS }),
    ];
  } finally {
    await server.close();
  }
};

export default stalls;
