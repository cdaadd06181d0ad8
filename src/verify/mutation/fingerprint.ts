import { createHash } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import path from "node:path";
import { TEST_FILE } from "../files/find";

/** Documents and the like, which change between checks and which a test has no reason to read. */
const NOT_READ = /(^|\/)(\.|__pycache__\/)|\.(md|html|orig|vcd)$|^waivers\.yaml$/;

/**
 * Returns a function that gives a test file a hash of all that it may depend on in its folder: itself, every file
 * that is not a test, and the other tests whose names any of those mention.
 */
export async function fingerprinter(folder: string): Promise<(file: string) => string> {
  const contents = new Map<string, Buffer>();
  for (const entry of await readdir(folder, { recursive: true, withFileTypes: true })) {
    const file = path.join(entry.parentPath, entry.name);
    if (!entry.isDirectory() && !NOT_READ.test(path.relative(folder, file))) {
      contents.set(file, await readFile(file).catch(() => Buffer.alloc(0)));
    }
  }
  const tests = [...contents.keys()].filter((file) => TEST_FILE.test(path.basename(file)));
  const shared = [...contents.keys()].filter((file) => !tests.includes(file));

  return (file) => {
    if (!contents.has(file)) return "";
    const used = new Set([file, ...shared]);
    for (const user of used) {
      const text = user.endsWith(".py") ? String(contents.get(user)) : "";
      for (const test of tests) if (text.includes(path.basename(test, ".py"))) used.add(test);
    }
    const hash = createHash("sha256");
    for (const each of [...used].sort())
      hash.update(`${path.relative(folder, each)}\0`).update(contents.get(each) ?? "");
    return hash.digest("hex");
  };
}
