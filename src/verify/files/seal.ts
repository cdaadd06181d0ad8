import { realPath, type Workspace } from "../../workspace/workspace";
import { changedFiles, hashFiles } from "./find";

/** Files that the evidence rests on: the RTL, the specification, the generated testbench and the gates themselves. */
export type Seal = {
  /** Whether this path leads to one of them. */
  covers(file: string): boolean;
  /** Those that have changed since they were sealed. */
  broken(): Promise<string[]>;
  /** Takes a file as it is now, after Faultline itself has changed it. */
  renew(file: string): Promise<void>;
};

export async function sealFiles(workspace: Workspace, files: string[]): Promise<Seal> {
  const hashes = await hashFiles(workspace, files);
  // Lower case, since some file systems do not tell the cases apart.
  const identity = (file: string) => realPath(workspace.absolute(file)).toLowerCase();
  const sealed = new Set(files.map(identity));
  return {
    covers: (file) => sealed.has(identity(file)),
    broken: () => changedFiles(workspace, hashes),
    renew: async (file) => void Object.assign(hashes, await hashFiles(workspace, [file])),
  };
}
