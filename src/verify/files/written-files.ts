import { constants, existsSync } from "node:fs";
import { copyFile } from "node:fs/promises";
import { z } from "zod";
import { inlineCode } from "../../protocol/markdown";
import type { RunContext } from "../../run/context";
import { hashOf } from "../../workspace/hash";
import { readStored, writeAtomic, writeStored } from "../../workspace/stored-files";
import { changedFiles, hashFiles, isFile } from "./find";

const FORMAT = { version: 1, schema: z.object({ hashes: z.record(z.string(), z.string()) }) };

/** Writes for the agent and the report, and tells their files from the user's. Paths are relative to the workspace. */
export type WrittenFiles = {
  /** A file that the user wrote or edited is first copied to NAME.orig, and the user is told. */
  write(file: string, text: string): Promise<void>;
  /** The files that are still as Faultline wrote them, in this run or an earlier one. */
  ours(): Promise<string[]>;
};

export async function openWrittenFiles(run: RunContext, outDir: string): Promise<WrittenFiles> {
  const { workspace } = run;
  const ledger = workspace.statePath("build", "written", `${hashOf(outDir).slice(0, 16)}.json`);
  const hashes = (await readStored(ledger, FORMAT))?.hashes ?? {};

  async function keepOriginal(file: string): Promise<void> {
    let copy = `${file}.orig`;
    for (let number = 2; existsSync(workspace.absolute(copy)); number++) copy = `${file}.${number}.orig`;
    await copyFile(workspace.absolute(file), workspace.absolute(copy), constants.COPYFILE_EXCL);
    const text = `${inlineCode(file)} was replaced. Your version is kept as ${inlineCode(copy)}.`;
    run.stream.put(`kept.${copy}`, { type: "text", text, view: { kind: "notice" } });
  }

  return {
    async write(file, text) {
      const current = (await hashFiles(workspace, [file]))[file];
      if (current === hashOf(text)) return;
      if (isFile(workspace, file) && current !== hashes[file]) await keepOriginal(file);
      await writeAtomic(workspace.absolute(file), text);
      hashes[file] = hashOf(text);
      await writeStored(ledger, FORMAT, { hashes });
    },
    async ours() {
      const changed = await changedFiles(workspace, hashes);
      return Object.keys(hashes).filter((file) => !changed.includes(file));
    },
  };
}
