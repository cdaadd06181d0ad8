import { existsSync } from "node:fs";
import path from "node:path";
import { isInside } from "../../../workspace/workspace";
import { type Dialect, isCppSource, isHeader } from "./dialect";
import { byCloseness, isForOtherSystem, isSideCode, type Project, sourceText } from "./project";

const INCLUDE = /^[ \t]*#[ \t]*include[ \t]*(["<])([^">\n]+)[">]/gm;
/** A workspace may carry its own copies of these for other systems. They must not hide the real ones. */
const SYSTEM_HEADER =
  /^(?:(?:sys|arpa|netinet|linux|asm|machine)\/.*|std\w+|string|strings|assert|ctype|errno|fcntl|float|limits|locale|math|setjmp|signal|time|wchar|wctype|inttypes|unistd|dirent|getopt|pthread|endian|memory|malloc|alloca|poll|regex|features|io|windows)\.h$/;
const CONFIG_HEADER = /config\w*\.h$/;

/** What a file's `#include` lines call for. */
export interface Includes {
  flags: string[];
  /** Headers that are not in the workspace, and may be those of an installed library. */
  external: string[];
}

/** Follows the includes of `text`, as if it stood in `file`, and finds in the workspace each header that the `stated` flags do not. */
export async function inferIncludes(
  project: Project,
  file: string,
  text: string,
  stated: readonly string[],
): Promise<Includes> {
  const folders = new Map<string, string>();
  const external = new Set<string>();
  const visited = new Set<string>();
  const forQuotes = includeFolders(stated);
  const forAngles = includeFolders(stated.filter((flag) => flag !== "-iquote"));
  let hasConfig = false;

  const search = (name: string, from: string, isQuoted: boolean): string | undefined => {
    const beside = path.resolve(path.dirname(from), name);
    if (isQuoted && existsSync(beside)) return beside;
    const known = isQuoted ? forQuotes : forAngles;
    const given = known.map((folder) => path.resolve(folder, name)).find((candidate) => existsSync(candidate));
    if (given || SYSTEM_HEADER.test(name) || !/[./]/.test(name)) return given;
    const tail = path.sep + path.normalize(name);
    const named = byCloseness(
      project,
      from,
      project.headers.filter((header) => header.endsWith(tail)),
    );
    // The `config.h` of some test, example or other system is not this build's.
    const isOurs = (header: string) => !isSideCode(project, header) && !isForOtherSystem(from, header);
    const found = CONFIG_HEADER.test(name)
      ? (named.find(
          (header) => header.startsWith(project.buildFolder) && !isForOtherSystem(project.buildFolder, header),
        ) ?? named.find(isOurs))
      : named[0];
    if (!found) {
      external.add(name);
      return undefined;
    }
    const folder = found.slice(0, -tail.length);
    if (!isQuoted) folders.set(folder, hidesSystemHeader(project, folder) ? "-idirafter" : "-I");
    else if (!folders.has(folder)) folders.set(folder, "-iquote");
    return found;
  };

  const follow = async (from: string, source: string): Promise<void> => {
    for (const [, bracket, name = ""] of source.matchAll(INCLUDE)) {
      const header = search(name, from, bracket === '"');
      if (!header || visited.has(header)) continue;
      hasConfig ||= CONFIG_HEADER.test(name) && source.includes("HAVE_CONFIG_H");
      visited.add(header);
      await follow(header, await sourceText(project, header));
    }
  };
  await follow(file, text);
  const flags = [...folders].flatMap(([folder, option]) => [option, folder]);
  return { flags: hasConfig ? [...flags, "-DHAVE_CONFIG_H"] : flags, external: [...external] };
}

function hidesSystemHeader(project: Project, folder: string): boolean {
  return project.headers.some(
    (header) => header.startsWith(folder) && SYSTEM_HEADER.test(path.relative(folder, header)),
  );
}

function cmakeFlags({ definitions }: Project, file: string): string[] {
  return definitions
    .filter(({ folder, sources }) => isInside(folder, file) && (sources?.includes(path.basename(file)) ?? true))
    .flatMap(({ flags }) => flags);
}

/** The flags that the project states for a file. One without an entry borrows those of the nearest source that has one. */
export function statedFlags(project: Project, file: string, dialect: Dialect): string[] {
  const { database, config } = project;
  const isAlike = (source: string) => isCppSource(source) === (dialect === "c++");
  const own = database.find((entry) => entry.file === file);
  const sources = own
    ? []
    : byCloseness(
        project,
        file,
        database.map((entry) => entry.file),
      );
  const nearest = sources.find(isAlike) ?? sources[0];
  const flags = (own ?? database.find((entry) => entry.file === nearest))?.flags ?? cmakeFlags(project, file);
  const fitsDialect = (flag: string) => !flag.startsWith("-std=") || flag.includes("++") === (dialect === "c++");
  return [
    ...config.includes.flatMap((folder) => ["-I", folder]),
    // faultline.hpp needs C++11.
    ...flags.filter(fitsDialect).map((flag) => flag.replace(/^-std=\w+\+\+(?:98|03)$/, "-std=gnu++11")),
    ...config.defines.map((define) => `-D${define}`),
  ];
}

/** The include folders among some flags. */
export function includeFolders(flags: readonly string[]): string[] {
  return flags.filter((_, index) => /^-(?:I|isystem|iquote|idirafter)$/.test(flags[index - 1] ?? ""));
}

/** The macro under which a single-header library keeps its function bodies. */
export function implementationMacro(file: string, text: string): string | undefined {
  if (!isHeader(file)) return undefined;
  return /^[ \t]*#[ \t]*(?:ifdef|if[ \t]+defined)[ \t(]*(\w+_IMPL(?:EMENTATION)?)\b/m.exec(text)?.[1];
}
