// Builds Faultline and packs it as a VSIX. Usage: node scripts/package.mjs [OUTPUT]
import { cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { ROOT, run } from "./commands.mjs";
import { ensureDependencies } from "./dependencies.mjs";
import { forDetailsPage } from "./details-page.mjs";

const output = path.resolve(process.argv[2] ?? path.join(ROOT, "faultline.vsix"));

await ensureDependencies();
if (!(await run(process.execPath, ["esbuild.mjs"]))) process.exit(1);

// Imported late, because on a fresh clone they were installed only a moment ago.
const { createVSIX } = await import("@vscode/vsce");
const { glob } = await import("tinyglobby");

const staging = await mkdtemp(path.join(tmpdir(), "faultline-vsix-"));
try {
  // What `npm pack` ships. vsce reads the same `files` list, but ignores its exclusions.
  const { files } = JSON.parse(await readFile(path.join(ROOT, "package.json"), "utf8"));
  const ignore = ["node_modules", ".*"];
  for (const file of await glob(["package.json", "LICENSE", ...files], { cwd: ROOT, dot: true, ignore })) {
    await cp(path.join(ROOT, file), path.join(staging, file));
  }
  await writeFile(
    path.join(staging, "README.md"),
    forDetailsPage(await readFile(path.join(ROOT, "README.md"), "utf8")),
  );
  await createVSIX({
    cwd: staging,
    packagePath: output,
    dependencies: false,
    allowUnusedFilesPattern: true,
    allowMissingRepository: true,
    rewriteRelativeLinks: false,
  });
} finally {
  await rm(staging, { recursive: true, force: true });
}
