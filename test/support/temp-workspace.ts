import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { onTestFinished } from "vitest";

/** A folder that is removed when the test ends. Its name holds a space, as users' folders do. */
export function tempFolder(files: Record<string, string | Uint8Array> = {}): string {
  const folder = realpathSync(mkdtempSync(path.join(tmpdir(), "faultline test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(path.join(folder, name), content);
  }
  return folder;
}

/** A temporary copy of a folder, without the output of earlier runs in it. */
export function tempCopy(source: string): string {
  const folder = tempFolder();
  const filter = (file: string) => ![".faultline", "verification"].includes(path.basename(file));
  cpSync(source, folder, { recursive: true, filter });
  return folder;
}
