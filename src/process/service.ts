import type { Readable, Writable } from "node:stream";
import { execa } from "execa";
import { UserError } from "../protocol/errors";
import { BoundedOutput } from "./bounded-output";
import { environmentFor } from "./environment";
import { killGroup, killStrays, newMark, tieToHost } from "./orphans";
import type { ProcessSpec } from "./run";

const COMPLAINT_LIMIT = 600;

/** A program that is spoken to over its pipes for as long as it is needed. */
export interface Service {
  input: Writable;
  output: Readable;
  /** Settles when it has ended, with some of what it wrote to stderr. */
  ended: Promise<string>;
  /** Ends it and all that it started. */
  stop(): Promise<void>;
}

/** Starts a program of the user's own choosing, outside the sandbox. It ends with this process at the latest. */
export async function startService(spec: Pick<ProcessSpec, "command" | "args" | "cwd" | "env">): Promise<Service> {
  const mark = newMark();
  const child = execa(spec.command, spec.args, {
    cwd: spec.cwd,
    env: { ...environmentFor(spec.env), ...mark },
    extendEnv: false,
    detached: process.platform !== "win32",
    buffer: false,
    reject: false,
  });
  const { pid } = child;
  if (pid === undefined) throw new UserError(`${spec.command} could not be started: ${(await child).originalMessage}`);
  const untie = tieToHost(pid);
  const complaint = new BoundedOutput(COMPLAINT_LIMIT);
  child.stderr.setEncoding("utf8").on("data", (text: string) => complaint.add(text));
  let isRunning = true;
  child.once("exit", () => {
    isRunning = false;
    killGroup(pid);
    killStrays(mark);
    untie();
  });
  const ended = child.then(() => complaint.toString().trim());
  return {
    input: child.stdin,
    output: child.stdout,
    ended,
    async stop() {
      if (isRunning) killGroup(pid);
      await ended;
    },
  };
}
