import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import path from "node:path";
import { assetPath } from "../../workspace/locations";
import { isSecretName } from "../../workspace/secret-files";
import type { Launch } from "../launch";
import type { WorkspaceSurvey } from "./confinement";
import { argumentPaths, checkoutOf, toolchainPaths } from "./needed-paths";
import { privatePlaces } from "./private-places";

/** NixOS keeps its programs here. */
const SYSTEM_PATHS = ["/run/current-system"];

/** A program, and what it declared. */
export interface Access {
  program: string;
  args: readonly string[];
  env: Readonly<Record<string, string>>;
  cwd: string;
  reads: readonly string[];
  writes: readonly string[];
  makesLinks?: boolean;
}

/** One exception to a read-only view of the machine. The rule for the longest path that holds a file decides. */
export interface Rule {
  path: string;
  kind: "empty" | "read" | "write" | "withhold";
}

/** The files as a sandboxed program sees them, by real paths. */
export interface View {
  /** Outer folders come before those in them. */
  rules: Rule[];
  /** The symbolic links in emptied folders that lead to what it may see, with what each holds. */
  links: Map<string, string>;
}

/** A program that can enforce a view. */
export interface Backend {
  program: string;
  /** Whether the kernel counts a sandbox's processes apart from the user's others. */
  ownUser: boolean;
  wrap(launch: Launch, view: View, access: Access): Launch;
}

function holds(folder: string, file: string): boolean {
  return file === folder || file.startsWith(folder === "/" ? folder : `${folder}/`);
}

function foldersAbove(file: string): string[] {
  const parent = path.dirname(file);
  return parent === file ? [] : [parent, ...foldersAbove(parent)];
}

/** The real path of a file that exists. Adds the links on the way there to `links`. */
function follow(file: string, links: Map<string, string>): string {
  const real = realpathSync.native(file);
  if (real === file) return real;
  const here = path.join(follow(path.dirname(file), links), path.basename(file));
  if (!lstatSync(here).isSymbolicLink() || links.has(here)) return real;
  const content = readlinkSync(here);
  links.set(here, content);
  const next = path.resolve(path.dirname(here), content);
  if (existsSync(next)) follow(next, links);
  return real;
}

/** The secrets at the top of a folder, such as the `.env` of the checkout that holds the workspace. */
function secretsIn(folder: string): string[] {
  try {
    return readdirSync(folder)
      .filter(isSecretName)
      .map((name) => path.join(folder, name))
      .filter((file) => !existsSync(path.join(file, "pyvenv.cfg")));
  } catch {
    return [];
  }
}

/** Works out what a program may see: the system, the workspace without its secrets, and what it needs of the rest. */
export function viewOf(access: Access, workspace: WorkspaceSurvey): View {
  const { emptied, secrets, homes } = privatePlaces();
  const links = new Map<string, string>();
  const real = (files: readonly string[]): string[] =>
    [...new Set(files)].filter((file) => existsSync(file)).map((file) => follow(path.resolve(file), links));
  const isPrivate = (file: string): boolean => emptied.some((folder) => holds(folder, file));
  const isPrivateOrLink = (file: string): boolean => isPrivate(file) || real([file]).some(isPrivate);
  const isUnseen = (file: string): boolean =>
    !workspace.roots.some((root) => holds(root, file)) && isPrivateOrLink(file);

  // A repository chooses flags and links, so these never open up a private folder as a whole, or a secret.
  const needed = real([
    ...access.reads,
    access.cwd,
    ...SYSTEM_PATHS,
    ...workspace.linked,
    ...workspace.roots.flatMap(checkoutOf),
    ...toolchainPaths(access, isPrivateOrLink),
    ...argumentPaths(access.args, access.cwd, isUnseen),
  ]).filter(
    (file) =>
      !emptied.some((folder) => holds(file, folder)) &&
      !secrets.some((secret) => holds(secret, file)) &&
      !isSecretName(path.basename(file)),
  );
  const roots = real(workspace.roots);
  const writes = real(access.writes);
  const own = real(["src", "stages"].map((folder) => assetPath(folder)));
  const opened = new Set(needed.filter(isPrivate));
  const outermost = [...opened].filter((file) => !foldersAbove(file).some((folder) => opened.has(folder)));
  // A link is hidden by hiding what it leads to.
  const withheld = [...workspace.withheld, ...[...new Set([...outermost, ...roots, ...homes])].flatMap(secretsIn)]
    .filter((file) => existsSync(file) && !statSync(file).isCharacterDevice())
    .map((file) => realpathSync.native(file));

  const kinds = new Map<string, Rule["kind"]>();
  for (const file of emptied) kinds.set(file, "empty");
  for (const file of [...needed, ...own, ...roots]) kinds.set(file, "read");
  // A workspace may lie in ~/.config, and so may Faultline, where nvm or Yarn installed it.
  for (const file of [...secrets, ...withheld].filter((each) => !roots.includes(each)))
    kinds.set(file, [...own, ...roots].some((shown) => holds(file, shown)) ? "empty" : "withhold");
  for (const file of writes) kinds.set(file, "write");
  return withoutIdleRules(kinds, links);
}

/** Drops each rule and link that changes nothing, since every one of them slows the start. */
function withoutIdleRules(kinds: ReadonlyMap<string, Rule["kind"]>, links: ReadonlyMap<string, string>): View {
  const kept = new Map<string, Rule["kind"]>();
  const around = (file: string): Rule["kind"] => {
    const parent = path.dirname(file);
    return parent === file ? "read" : (kept.get(parent) ?? around(parent));
  };
  const matters = (kind: Rule["kind"], outer: Rule["kind"]): boolean => {
    if (kind === "write") return outer !== "write";
    if (kind === "empty") return outer !== "withhold";
    return kind === "read" ? outer === "empty" : outer === "read" || outer === "write";
  };
  for (const [file, kind] of [...kinds].sort(([a], [b]) => a.length - b.length)) {
    if (matters(kind, around(file))) kept.set(file, kind);
  }
  return {
    rules: [...kept].map(([file, kind]) => ({ path: file, kind })),
    links: new Map([...links].filter(([link]) => around(link) === "empty")),
  };
}
