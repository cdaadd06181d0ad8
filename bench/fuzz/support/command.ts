import path from "node:path";
import { execa } from "execa";
import type { SessionEvent } from "../../../src/protocol/events";
import type { Finding } from "../../../src/protocol/findings";
import type { FuzzReport } from "../../../src/protocol/fuzz";
import { assetPath } from "../../../src/workspace/locations";

export interface FuzzRun {
  /** Undefined if the run was stopped. */
  report: FuzzReport | undefined;
  findings: Finding[];
  /** From the start of the command. */
  firstExecutionMs: number | undefined;
  ms: number;
  /** The fuzzing time that had gone, in whole seconds. */
  fuzzedSeconds: number;
}

export interface Watch {
  /** Stops the run at the first finding that it accepts. */
  stopAt?(finding: Finding): boolean;
  onProgress?(): void;
}

function faultline(workspace: string, args: readonly string[]) {
  const env = { FAULTLINE_HOME: path.join(path.dirname(workspace), "home") };
  const all = [assetPath("dist/cli.js"), ...args, "--model", "none"];
  return execa(process.execPath, all, { cwd: workspace, env, stdin: "ignore", reject: false });
}

/** Runs `faultline fuzz` as a user would, with no model. */
export async function fuzzCommand(workspace: string, args: readonly string[], watch: Watch = {}): Promise<FuzzRun> {
  const start = performance.now();
  const run: FuzzRun = { report: undefined, findings: [], firstExecutionMs: undefined, ms: 0, fuzzedSeconds: 0 };
  const command = faultline(workspace, ["fuzz", ...args, "--events", "--json"]);
  for await (const line of command) {
    const event: SessionEvent | FuzzReport = JSON.parse(line);
    if (!("type" in event)) run.report = "outcome" in event ? event : undefined;
    if (!("type" in event) || event.type !== "part") continue;
    const { part } = event;
    if (part.type === "progress" && part.message.startsWith("Fuzzing")) {
      run.firstExecutionMs ??= performance.now() - start;
      run.fuzzedSeconds = part.current ?? 0;
      watch.onProgress?.();
    }
    if (part.view?.kind !== "finding") continue;
    run.findings.push(part.view.finding);
    if (watch.stopAt?.(part.view.finding)) command.kill("SIGINT");
  }
  const { exitCode, stderr } = await command;
  if (exitCode === 2) throw new Error(`faultline fuzz ${args.join(" ")} failed: ${stderr.slice(-1000)}`);
  return { ...run, ms: performance.now() - start };
}

/** The exit code of `faultline replay`. */
export async function replayCommand(workspace: string, { dir }: Finding): Promise<number | undefined> {
  return (await faultline(workspace, ["replay", dir])).exitCode;
}

export function isConfirmed({ verdict }: Finding): boolean {
  return verdict === "confirmed";
}

export function describe({ verdict, kind, function: name, line }: Finding): string {
  return `${verdict} ${kind} in ${name}:${line}`;
}
