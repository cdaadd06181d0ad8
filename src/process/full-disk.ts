import { statfsSync } from "node:fs";
import { UserError } from "../protocol/errors";
import { FULL_DISK_FIX } from "../workspace/stored-files";

const NEARLY_FULL_BYTES = 64 * 1024 * 1024;

function isNearlyFull(folder: string): boolean {
  try {
    const { bavail, bsize } = statfsSync(folder);
    return bavail * bsize < NEARLY_FULL_BYTES;
  } catch {
    return false;
  }
}

/** Throws if a program failed for want of space, which would otherwise pass for a fault in the code that it built. */
export function refuseFullDisk(output: string, writes: readonly string[]): void {
  const full = output.includes("No space left on device") ? writes.find(isNearlyFull) : undefined;
  if (full) throw new UserError(`${full} cannot be written to. ${FULL_DISK_FIX}`);
}
