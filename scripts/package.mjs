// Builds Faultline and packs it as a VSIX. Usage: node scripts/package.mjs [OUTPUT]
import { execFileSync, spawnSync } from "node:child_process";
import { cp, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { ensureDependencies } from "./dependencies.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const output = path.resolve(process.argv[2] ?? path.join(root, "faultline.vsix"));

/** What `npm pack` would ship. vsce reads the same `files` list, but ignores its exclusions. */
function shippedFiles() {
  const listing = execFileSync("npm", ["pack", "--dry-run", "--json", "--ignore-scripts"], {
    cwd: root,
    encoding: "utf8",
  });
  /** @type {[{ files: { path: string }[] }]} */
  const [{ files }] = JSON.parse(listing);
  return files.map((file) => file.path);
}

await ensureDependencies();
if (spawnSync(process.execPath, ["esbuild.mjs"], { cwd: root, stdio: "inherit" }).status !== 0) process.exit(1);

// Imported late, because on a fresh clone it was installed only a moment ago.
const { createVSIX } = await import("@vscode/vsce");
const staging = await mkdtemp(path.join(tmpdir(), "faultline-vsix-"));
try {
  for (const file of shippedFiles()) await cp(path.join(root, file), path.join(staging, file));
  await createVSIX({
    cwd: staging,
    packagePath: output,
    dependencies: false,
    allowUnusedFilesPattern: true,
    allowMissingRepository: true,
    rewriteRelativeLinks: false,
    skipLicense: true,
  });
} finally {
  await rm(staging, { recursive: true, force: true });
}
