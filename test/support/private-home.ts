import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

/** Vitest's global set-up: no test reads or writes the sessions and indexes of whoever runs it. */
export default function privateHome(): () => void {
  const home = mkdtempSync(path.join(tmpdir(), "faultline-home-"));
  process.env.FAULTLINE_HOME = home;
  return () => rmSync(home, { recursive: true, force: true });
}
