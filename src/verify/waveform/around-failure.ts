import { posix } from "node:path";
import type { Waveform } from "../../protocol/pictures";
import type { Workspace } from "../../workspace/workspace";
import type { Design } from "../design/design";
import type { StoredEvidence } from "../evidence/stored-finding";
import { isFile } from "../files/find";
import { readVcd } from "./vcd";

const CYCLES = 8;
const MAX_SIGNALS = 32;
/** How long the testbench holds the inputs of a design with no clock. */
const UNCLOCKED_STEP_NS = 10;

/** The ports in the cycles that led to a finding's failure. Undefined if its folder has no waveform or no time. */
export async function waveformAround(
  workspace: Workspace,
  { ports, clocks, resets }: Pick<Design, "ports" | "clocks" | "resets">,
  folder: string,
  { waveform, timeNs: endNs, signal }: Pick<StoredEvidence, "waveform" | "timeNs" | "signal">,
): Promise<Waveform | undefined> {
  const file = waveform && posix.join(folder, posix.basename(waveform));
  if (!file || !endNs || !isFile(workspace, file)) return undefined;

  const failing = ports.find(({ pythonName }) => pythonName === signal);
  const clock = clocks.find(({ port }) => port === failing?.clock) ?? clocks[0];
  const periodNs = clock?.periodNs ?? UNCLOCKED_STEP_NS;
  const startNs = Math.max(0, endNs - CYCLES * periodNs);
  const first = [...clocks, ...resets].map(({ port }) => port).concat(failing?.name ?? []);
  const names = [...new Set([...first, ...ports.map(({ name }) => name)])];
  const signals = (await readVcd(workspace.absolute(file), { names, startNs, endNs })).slice(0, MAX_SIGNALS);
  return signals.length > 0 ? { startNs, endNs, periodNs, failing: failing?.name, signals } : undefined;
}
