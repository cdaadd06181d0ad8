import { cp, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { execa } from "execa";
import type { SessionEvent } from "../../../src/protocol/events";
import { ROOT } from "../support/code-server";

/** With no model, only the gates run. The first passes, and the second then waits for a person. */
const REVIEWED_FLOW = `stage:
  - { name: read, desc: Find the specification, output_files: [token-bucket/README.md] }
  - name: plan
    desc: Plan the tests
    output_files: [plan.md]
    checker: [{ clss: HumanChecker }]
  - { name: test, desc: Write the tests, output_files: ["{OUT}/test_bucket.py"] }
`;

const COMMANDS = {
  crash: "fuzz sensor-log/sensor_log.c sensor_log_decode --time 300 --seed 1",
  clean: "fuzz sensor-log/varint.c varint_read --time 3",
  wave: "verify stream-stage/stream_stage.sv --simulator icarus",
  review: "verify token-bucket/token_bucket.sv --simulator icarus --config flow.yaml",
  error: "fuzz sensor-log/varint.c no_such_function",
};

export type Recordings = Record<keyof typeof COMMANDS, SessionEvent[]>;

/** The events of real runs on the examples, from the built command line. */
export async function recordRuns(): Promise<Recordings> {
  const folder = await mkdtemp(path.join(tmpdir(), "faultline test-"));
  const record = async ([name, command]: [string, string]) => {
    const cwd = path.join(folder, name);
    await cp(path.join(ROOT, "examples"), cwd, { recursive: true });
    await writeFile(path.join(cwd, "flow.yaml"), REVIEWED_FLOW);
    await writeFile(path.join(cwd, "plan.md"), "Spend, refill, drain.\n");
    const args = [path.join(ROOT, "dist/cli.js"), ...command.split(" "), "--model", "none", "--events"];
    const env = { FAULTLINE_HOME: path.join(folder, "home") };
    const { stdout, stderr } = await execa(process.execPath, args, { cwd, env, stdin: "ignore", reject: false });
    if (!stdout) throw new Error(`faultline ${command} gave no events: ${stderr}`);
    return [name, stdout.split("\n").map((line) => JSON.parse(line))];
  };
  try {
    return Object.fromEntries(await Promise.all(Object.entries(COMMANDS).map(record)));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
