import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

/** Vitest's global set-up: no test reads or writes the sessions and indexes of whoever runs it. */
export default function privateHome(): () => void {
  const home = mkdtempSync(path.join(tmpdir(), "faultline-home-"));
  process.env.FAULTLINE_HOME = home;
  // For what is slow to make and the same for every test file, such as the installed VSIX.
  process.env.FAULTLINE_TEST_SHARED = path.join(home, "shared-by-tests");
  return () => rmSync(home, { recursive: true, force: true });
}
