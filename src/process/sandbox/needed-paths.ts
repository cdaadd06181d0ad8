import { accessSync, constants, existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { isFolder } from "../../workspace/file-kinds";

/** Variables that name toolchains, SDKs and libraries. Those for a program's settings or data do not count. */
const LOCATION = /(PATH|ROOT|_HOME|_DIRS?|PREFIX|_BASE|_SDK|_ENV|LICENSE_FILE|FLAGS)$|^(CC|CXX|PYTHONHOME|RISCV)$/;
const NOT_A_LOCATION = /^(XDG_|FAULTLINE_|VSCODE_|SSL_|CDPATH$)|(?<!PKG_)CONFIG/;
/** An option that runs into its path, as in `-I/x`, `-isystem../x` and `--sysroot=/x`. */
const OPTION = /^(?:--?[\w-]+=|-i[a-z]+(?=[/.])|-[A-Za-z]|@)/;
const INSTALLATION_PARTS = ["lib", "lib64", "libexec", "include"];
/** `~/.local` is an installation too, but its `share` and `state` hold every program's data. */
const SHARED_PREFIX_PARTS = ["bin", ...INSTALLATION_PARTS, "share/verilator"];

/** The paths that some arguments may hold. Most of what it returns names no file. */
function pathsIn(texts: readonly string[], cwd: string): string[] {
  return texts
    .flatMap((text) => [text, ...text.split(/["':]/), ...text.split(/[\s"'+,:;=]+/)])
    .map((word) => word.replace(OPTION, "").replace(/^(?:~|\$HOME|\$\{HOME\})(?=\/)/, homedir()))
    .filter((word) => word.startsWith("/") || word.startsWith("../"))
    .map((word) => path.resolve(cwd, word))
    .filter((file) => !/^\/(proc|dev(?!\/shm))\//.test(file));
}

/** A folder of programs, with the installation that it is part of. */
function installationOf(bin: string, isPrivate: (file: string) => boolean): string[] {
  const prefix = path.dirname(bin);
  if (!isPrivate(bin) || !isFolder(bin)) return [bin];
  if (path.basename(prefix) === ".local" || prefix === homedir()) {
    return [bin, ...SHARED_PREFIX_PARTS.map((part) => path.join(prefix, part))];
  }
  return INSTALLATION_PARTS.some((part) => existsSync(path.join(prefix, part))) ? [bin, prefix] : [bin];
}

const linksByFolder = new Map<string, { stamp: number; links: string[] }>();

/** The links that lead out of a folder of programs, as those of pipx and of a virtual environment do. */
function linksOut(bin: string): string[] {
  const stamp = statSync(bin).mtimeMs;
  const known = linksByFolder.get(bin);
  if (known?.stamp === stamp) return known.links;
  const prefix = realpathSync.native(path.basename(path.dirname(bin)) === ".local" ? bin : path.dirname(bin));
  const links = readdirSync(bin, { withFileTypes: true })
    .filter((entry) => entry.isSymbolicLink())
    .map((entry) => path.join(bin, entry.name))
    .filter(
      (link) => existsSync(link) && (prefix === homedir() || !realpathSync.native(link).startsWith(`${prefix}/`)),
    );
  linksByFolder.set(bin, { stamp, links });
  return links;
}

/** The checkout that a path lies in. Its other folders are often reached by `../`. */
export function checkoutOf(file: string): string[] {
  for (let folder = file; folder !== path.dirname(folder); folder = path.dirname(folder)) {
    if ([".git", ".hg", ".svn"].some((mark) => existsSync(path.join(folder, mark)))) return [folder];
  }
  return [];
}

/** What a program's own place and its environment say that it needs: toolchains, SDKs and Python environments. */
export function toolchainPaths(
  { program, env, cwd }: { program: string; env: Readonly<Record<string, string>>; cwd: string },
  isPrivate: (file: string) => boolean,
): string[] {
  const onPath = (env.PATH ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  const bins = [...new Set([path.dirname(program), ...onPath])];
  const programs = [program, ...bins.filter((bin) => isPrivate(bin) && isListable(bin)).flatMap(linksOut)];
  const realBins = programs.filter((file) => existsSync(file)).map((file) => path.dirname(realpathSync.native(file)));
  const values = Object.entries(env)
    .filter(([name]) => name !== "PATH" && LOCATION.test(name) && !NOT_A_LOCATION.test(name))
    .map(([, value]) => value);
  return [
    ...programs,
    ...[...new Set([...bins, ...realBins])].flatMap((bin) => installationOf(bin, isPrivate)),
    ...pathsIn(values, cwd),
  ];
}

function isListable(folder: string): boolean {
  try {
    accessSync(folder, constants.R_OK);
    return isFolder(folder);
  } catch {
    return false;
  }
}

/** The paths in a program's arguments, with what lies around them, since sources and headers include their neighbours. */
export function argumentPaths(args: readonly string[], cwd: string, isUnseen: (file: string) => boolean): string[] {
  const named = [...new Set(pathsIn(args, cwd))].filter((file) => isUnseen(file) && existsSync(file));
  const folders = [...new Set(named.map((file) => (isFolder(file) ? file : path.dirname(file))))];
  const around = (folder: string): string[] =>
    /^(include|inc|src|lib)$/.test(path.basename(folder)) && path.basename(path.dirname(folder)) !== ".local"
      ? [path.dirname(folder)]
      : [];
  return [...named, ...folders, ...folders.flatMap(around), ...folders.flatMap(checkoutOf)];
}
