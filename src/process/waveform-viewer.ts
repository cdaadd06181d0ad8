import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../protocol/errors";
import { startService } from "./service";
import { findProgram, type Machine } from "./toolchain/machine";

const VIEWERS = ["gtkwave", "surfer"];
const EXTENSION = "a waveform extension such as VaporView or Surfer";
/** A viewer that cannot open its window says so within this. */
const START_MS = 2000;

/** Opens a waveform in a viewer on PATH, which ends with this process. Where there is none, returns what to install. */
export async function startWaveformViewer(file: string, machine: Machine): Promise<string | undefined> {
  const { platform, env } = machine;
  if (platform === "linux" && !env.DISPLAY && !env.WAYLAND_DISPLAY) {
    return `To see the whole waveform, install ${EXTENSION}. This machine has no display for GTKWave.`;
  }
  const command = VIEWERS.map((name) => findProgram(name, machine)).find(Boolean);
  if (!command) return `To see the whole waveform, install ${EXTENSION}, or put gtkwave or surfer on PATH.`;

  // Both viewers read settings from the folder that they start in, which must not be the repository's to choose.
  const viewer = await startService({ command, args: [file], cwd: path.dirname(command) });
  viewer.output.resume();
  const complaint = await Promise.race([viewer.ended, sleep(START_MS, "", { ref: false })]);
  if (complaint)
    throw new UserError(`${path.basename(command)} stopped: ${complaint} Mend it, or install ${EXTENSION}.`);
  return undefined;
}
