import { symlinkSync } from "node:fs";
import path from "node:path";
import { onTestFinished, vi } from "vitest";
import { findSimulation } from "../../../src/process/toolchain/simulation";
import { tempFolder } from "../../support/temp-workspace";

/** For the rest of the test, the machine has a Python with cocotb and Icarus on PATH, and no Verilator. */
export async function leaveOnlyIcarus(): Promise<void> {
  const { python, icarus } = await findSimulation();
  if (!icarus) throw new Error("Icarus is not installed. Run `faultline doctor --install`.");
  const bin = tempFolder();
  symlinkSync(python, path.join(bin, "python3"));
  vi.stubEnv("PATH", [bin, path.dirname(icarus.iverilog), "/usr/bin", "/bin"].join(path.delimiter));
  vi.stubEnv("XDG_CACHE_HOME", tempFolder());
  onTestFinished(() => void vi.unstubAllEnvs());
}
