import { existsSync } from "node:fs";
import { thisMachine } from "../process/toolchain/machine";
import { startWaveformViewer } from "../process/waveform-viewer";
import { UserError } from "../protocol/errors";
import type { Services } from "./runner";

export interface WaveformsApi {
  /** The absolute path of a VCD file of the workspace. Rejects if it is anything else, or is gone. */
  waveformPath(file: string): Promise<string>;
  /** Opens a VCD file in GTKWave or Surfer. Where neither can be started, resolves to what the user could install. */
  showWaveform(file: string): Promise<string | undefined>;
}

export function waveformsApi({ workspace }: Pick<Services, "workspace">): WaveformsApi {
  const waveformPath = async (file: string): Promise<string> => {
    const absolute = workspace.absolute(file);
    if (!/\.vcd$/i.test(file) || !workspace.contains(absolute)) {
      throw new UserError(`${file} is not a VCD file of this workspace. Open it from the Explorer.`);
    }
    if (!existsSync(absolute)) throw new UserError(`${file} is gone. Verify the module again to make it anew.`);
    return absolute;
  };
  return { waveformPath, showWaveform: async (file) => startWaveformViewer(await waveformPath(file), thisMachine()) };
}
