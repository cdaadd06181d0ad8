import { constants, existsSync } from "node:fs";
import { access, chmod, chown, readFile, rm, stat } from "node:fs/promises";
import path from "node:path";
import { UserError } from "../../protocol/errors";
import { homeFolder } from "../../workspace/locations";
import { writeAtomic } from "../../workspace/stored-files";
import { readText } from "../../workspace/text";
import { isInside, realPath, type Workspace } from "../../workspace/workspace";

/** Git's store, Faultline's findings and harnesses, and the list of what models may not see. */
const PROTECTED_NAME = /^\.(git|faultline|faultlineignore)[. ]*$/i;
/** Marks the folder that holds a verification's plan, tests and bug records. */
const VERIFICATION_MARK = "dut.yaml";

function foldersAbove(workspace: Workspace, absolute: string): string[] {
  const parent = path.dirname(absolute);
  const inside = workspace.contains(parent) && !workspace.roots.includes(parent);
  return inside ? [parent, ...foldersAbove(workspace, parent)] : [];
}

function isProtected(workspace: Workspace, absolute: string): boolean {
  const folders = foldersAbove(workspace, absolute);
  const home = realPath(homeFolder());
  return (
    [absolute, ...folders].some((each) => PROTECTED_NAME.test(path.basename(each))) ||
    folders.some((folder) => existsSync(path.join(folder, VERIFICATION_MARK))) ||
    (workspace.contains(home) && isInside(home, absolute))
  );
}

/** The absolute path of a file that may be changed now. It need not exist. */
export function editablePath(workspace: Workspace, file: string): string {
  if (/[\p{Cc}\p{Cf}]/u.test(file)) throw new UserError("The path holds an invisible character. Name another.");
  const absolute = workspace.confine(file);
  const target = realPath(absolute);
  if (target !== path.resolve(workspace.root, file)) {
    throw new UserError(`${file} leads through a link. Name the file itself: ${workspace.relative(target)}.`);
  }
  if (isProtected(workspace, absolute)) {
    throw new UserError(
      `${file} is Git's or Faultline's own, and only the user may change it. Change the code instead.`,
    );
  }
  if (workspace.unsavedBuffers().has(absolute)) {
    throw new UserError(`${file} has unsaved changes in the editor. It must be saved or reverted first.`);
  }
  return absolute;
}

/** A text file's bytes, or undefined if there is no such file. */
export async function readEditable(absolute: string, name: string): Promise<Buffer | undefined> {
  if (!existsSync(absolute)) return undefined;
  // Refuses a folder, a binary file and one that is too large.
  await readText(absolute, name);
  // Replacing a file asks only for the right to write in its folder, so the file's own is checked here.
  const mayWrite = await access(absolute, constants.W_OK).then(
    () => true,
    () => false,
  );
  // Perforce and its kind keep a file read-only until it is checked out, which holds for root too.
  if (!mayWrite || ((await stat(absolute)).mode & 0o222) === 0) {
    throw new UserError(`${name} is read-only. It must be checked out or made writable first.`);
  }
  return readFile(absolute);
}

/** Gives a file new content in one step and keeps its permissions and owner. Undefined content removes it. */
export async function writeEditable(absolute: string, bytes: Buffer | undefined): Promise<void> {
  if (!bytes) return rm(absolute, { force: true });
  if (!existsSync(absolute)) return writeAtomic(absolute, bytes);
  const { mode, uid, gid } = await stat(absolute);
  await writeAtomic(absolute, bytes, mode & 0o7777);
  // Only root, as in a container, may give a file away. Others can still keep a group that they are in.
  await chown(absolute, uid, gid)
    .catch(() => chown(absolute, -1, gid))
    .catch(() => undefined);
  // The umask took bits from the new file.
  await chmod(absolute, mode & 0o7777);
}
