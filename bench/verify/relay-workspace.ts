// Lays out one of bench/verify/designs in a folder, with its planted bug or without. See the README there.
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { z } from "zod";
import { assetPath } from "../../src/workspace/locations";

const read = (...names: string[]) => readFile(assetPath("bench/verify/designs", ...names), "utf8");
const bugsSchema = z.record(z.string(), z.object({ right: z.string(), wrong: z.string() }));

async function layOut([design = "", version, folder]: string[]): Promise<string | undefined> {
  const bugs = bugsSchema.parse(JSON.parse(await read("bugs.json")));
  const bug = bugs[design];
  if (!bug || !folder || (version !== "buggy" && version !== "fixed")) {
    return `Usage: relay-workspace.ts ${Object.keys(bugs).join("|")} buggy|fixed FOLDER`;
  }
  const pieces = (await read(design, `${design}.sv`)).split(bug.right);
  if (pieces.length !== 2) return `The edit in bugs.json no longer matches one place in ${design}.sv.`;
  await mkdir(folder, { recursive: true });
  if ((await readdir(folder)).length > 0) return `${folder} is not empty. Name a new folder.`;
  await writeFile(path.join(folder, `${design}.sv`), pieces.join(version === "buggy" ? bug.wrong : bug.right));
  await writeFile(path.join(folder, "README.md"), await read(design, "README.md"));
  return undefined;
}

const problem = await layOut(process.argv.slice(2));
if (problem) {
  console.error(problem);
  process.exitCode = 2;
}
