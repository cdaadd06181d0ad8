// Edits one line of a FIFO and runs the same cocotb test again, with cocotb's stock runner and with Faultline.
import { copyFile, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { execa } from "execa";
import { findSimulation } from "../../src/process/toolchain/simulation";
import { assetPath } from "../../src/workspace/locations";
import type { Benchmark, Figure } from "../figures";
import { median, timed } from "../statistics";
import { inCopyOf, verify } from "./projects";

const LINE = "assign out_valid = count != 0;";
/** Each keeps the FIFO correct, and changes the C++ that Verilator emits. */
const EDITS = ["count > 0 && count < 7", "count > 0 && count < 6", "count > 0 && count < 5"];
const TEST = "test_queue.py";

async function measure(root: string): Promise<Figure[]> {
  const { python, env } = await findSimulation();
  const fixture = await readFile(assetPath("test/verify/structural/fixtures/queue.sv"), "utf8");
  // The stock runner names its program after the module, and would then compile that for `#include <queue>`.
  const source = fixture.replace("module queue", "module fifo");
  const inRoot = (args: string[], added = {}) => execa(python, args, { cwd: root, env: { ...env, ...added } });
  const verifyQueue = async () => {
    const report = await verify(root, ["fifo.sv"]);
    if ("refusal" in report || report.outcome !== "clean") throw new Error(JSON.stringify(report));
  };
  const ways = {
    stock: () => inRoot(["stock_runner.py"], { OBJCACHE: "", MAKEFLAGS: "" }),
    testbench: () => inRoot(["-m", "pytest", `verification/fifo/${TEST}`]),
    whole: verifyQueue,
  };

  await writeFile(path.join(root, "fifo.sv"), source);
  await verifyQueue();
  await copyFile(path.join(root, TEST), path.join(root, "verification/fifo", TEST));
  await ways.stock();
  await ways.testbench();

  const times: Record<string, number[]> = { stock: [], testbench: [], whole: [] };
  for (const edit of EDITS) {
    await writeFile(path.join(root, "fifo.sv"), source.replace(LINE, `assign out_valid = ${edit};`));
    for (const [name, rerun] of Object.entries(ways)) times[name]?.push((await timed<unknown>(rerun)).ms / 1000);
    console.error(JSON.stringify(times));
  }
  const seconds = (name: string) => median(times[name] ?? []);
  const ratio = (name: string) => ({
    value: seconds("stock") / seconds(name),
    unit: "×",
    detail: `${seconds(name).toFixed(1)} s against ${seconds("stock").toFixed(1)} s, the median of ${EDITS.length} edits`,
  });
  return [
    { measure: "Rerun of one test after a one-line edit", ...ratio("testbench"), target: { atLeast: 5 } },
    { measure: "All of `faultline verify`: lint, that test, the structural checks, the report", ...ratio("whole") },
  ];
}

const benchmark: Benchmark = () => inCopyOf(assetPath("bench/verify/rerun"), measure);

export default benchmark;
