import { readdir, readlink, realpath } from "node:fs/promises";
import path from "node:path";
import { UserError } from "../../protocol/errors";
import { isKeyFile, isSecretName } from "../../workspace/secret-files";
import type { Workspace } from "../../workspace/workspace";
import { includedFolders } from "./outside-includes";

const MAX_ENTRIES = 300_000;
const MAX_LINKED_FOLDERS = 200;
/** Each link is shown by itself up to here. A farm of more is shown by the folders that it leads to. */
const MANY_LINKS = 100;
/** Each hidden path slows every start, so a folder with this many secrets and no code is hidden as one. */
const MANY_SECRETS = 8;
/** bubblewrap takes at most 9,000 arguments. */
const MAX_WITHHELD = 2000;
const CODE = /\.(?:[ch](?:c|h|pp|xx|\+\+)?|in[cl]|[it]pp|def|s|s?vh?|vhdl?|f|py|[cm]?[jt]sx?|cmake|mk)$/i;
/** What marks an installed Python, whose `cacert.pem` is no secret, even in a folder called `.env`. */
const ENVIRONMENT_MARKS = ["pyvenv.cfg", "conda-meta"];
/** A model writes in a folder with this file, so what is included there opens nothing up. */
const TESTBENCH_MARK = "dut.yaml";
const NOT_SEARCHED = [".faultline", "node_modules"];

/** What the sandbox has to know of a workspace. Paths are absolute. */
export interface WorkspaceSurvey {
  roots: readonly string[];
  /** The files and folders in it that a program must not see. */
  withheld: readonly string[];
  /** The code that it links to or includes, which a build may need wherever it lies. */
  linked: readonly string[];
}

/** The sandbox of one run. */
export interface Confinement {
  survey(): Promise<WorkspaceSurvey>;
  /** Called where no sandbox works. Rejects unless the user lets code run without one. */
  allowUnconfined(): Promise<void>;
}

/**
 * Finds a workspace's secrets, those that git ignores included. With `forModel`, what `.faultlineignore` lists
 * counts too, since a model could print it from a harness or a test.
 */
export async function surveyWorkspace(workspace: Workspace, forModel: boolean): Promise<WorkspaceSurvey> {
  const isListed = workspace.withheldTest();
  const linked = new Set<string>();
  const sources: string[] = [];
  let seen = 0;

  async function visit(
    folder: string,
    isWithheld: boolean,
    inTestbench = false,
  ): Promise<{ withheld: string[]; hasCode: boolean }> {
    const entries = seen > MAX_ENTRIES ? [] : await readdir(folder, { withFileTypes: true }).catch(() => []);
    seen += entries.length;
    const isRoot = workspace.roots.includes(folder);
    if (!isRoot && entries.some(({ name }) => ENVIRONMENT_MARKS.includes(name))) return { withheld: [], hasCode: true };
    if (isWithheld) return { withheld: [folder], hasCode: false };

    const isTestbench = inTestbench || entries.some(({ name }) => name === TESTBENCH_MARK);
    const found = await Promise.all(
      entries.map(async (entry) => {
        const file = path.join(folder, entry.name);
        if (NOT_SEARCHED.includes(entry.name)) return { withheld: [], hasCode: true };
        const hide = forModel
          ? isListed(entry.isDirectory() ? `${file}/` : file)
          : isSecretName(entry.name) || isKeyFile(file);
        if (entry.isDirectory()) return visit(file, hide, isTestbench);
        const mayBeCode = CODE.test(entry.name) || (entry.isSymbolicLink() && !hide);
        if (entry.isSymbolicLink() && !hide) {
          // A link to another in the workspace needs nothing that the other does not.
          const target = path.resolve(folder, await readlink(file).catch(() => ""));
          if (!workspace.contains(target) && (await leadsToCode(file))) linked.add(target);
        }
        if (mayBeCode && !hide && entry.isFile() && !isTestbench) sources.push(file);
        return { withheld: hide ? [file] : [], hasCode: mayBeCode && !hide };
      }),
    );
    const withheld = found.flatMap((each) => each.withheld);
    const hasCode = found.some((each) => each.hasCode);
    const ownSecrets = withheld.filter((file) => path.dirname(file) === folder).length;
    return { withheld: !isRoot && !hasCode && ownSecrets >= MANY_SECRETS ? [folder] : withheld, hasCode };
  }

  const found = await Promise.all(workspace.roots.map((root) => visit(root, false)));
  const withheld = found.flatMap((each) => each.withheld);
  if (withheld.length > MAX_WITHHELD) {
    throw new UserError(
      `The sandbox can hide ${MAX_WITHHELD} separate files, and ${withheld.length} are withheld here, such as ${workspace.relative(withheld[0] ?? "")}. List their folders in .faultlineignore, or open a smaller folder.`,
    );
  }
  const included = includedFolders(sources, (file) => workspace.contains(file));
  const targets = [...linked].map((file) => (linked.size > MANY_LINKS && CODE.test(file) ? path.dirname(file) : file));
  return { roots: workspace.roots, withheld, linked: [...new Set([...targets, ...included])] };
}

/** Whether a link leads to a source file, or to a folder with one near its top. */
async function leadsToCode(link: string): Promise<boolean> {
  const target = await realpath(link).catch(() => undefined);
  if (target === undefined || CODE.test(target)) return target !== undefined;
  const folders = [target];
  for (let index = 0; index < Math.min(folders.length, MAX_LINKED_FOLDERS); index++) {
    const folder = folders[index] as string;
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
    if (entries.some(({ name }) => CODE.test(name))) return true;
    folders.push(...entries.filter((entry) => entry.isDirectory()).map(({ name }) => path.join(folder, name)));
  }
  return false;
}
