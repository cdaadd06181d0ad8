import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { z } from "zod";
import { UserError } from "../../../protocol/errors";
import { decodeText } from "../../../workspace/text";
import { realPath, type Workspace } from "../../../workspace/workspace";

/** One file of a `compile_commands.json`, with the flags that bear on what the code means. Paths are absolute. */
export interface CompileEntry {
  file: string;
  flags: string[];
}

const schema = z.array(
  z.object({
    directory: z.string(),
    file: z.string(),
    arguments: z.array(z.string()).optional(),
    command: z.string().optional(),
  }),
);

const WITH_PATH = /^(-I|-isystem|-iquote|-idirafter|-include|-imacros)(.*)$/;
const WITH_MACRO = /^(-D|-U)(.*)$/;
const PLAIN =
  /^-(?:std=(?:c|gnu)(?:\+\+)?\d\w|f(?:no-)?(?:un)?signed-char|fwrapv|fms-extensions|fshort-enums|fgnu89-inline|pthread)$/;
const VECTOR_UNIT = /^-m(?:s?sse|avx|aes|pclmul|bmi|fma|popcnt)[\w.]*$/;
/** A cross-compiler's own C library cannot be used on this machine. */
const CROSS_HEADERS = /-(?:eabi|elf)\w*\/|\/sysroots?\/|\/newlib\//;

/** Splits a command as a POSIX shell would, without expanding anything. */
function splitCommand(command: string): string[] {
  const found = command.match(/(?:\\.|"(?:\\.|[^"\\])*"|'[^']*'|[^\s\\"'])+/gs) ?? [];
  return found.map((word) =>
    word.replace(
      /\\(.)|"((?:\\.|[^"\\])*)"|'([^']*)'/gs,
      (_, escaped?: string, double?: string, single?: string) =>
        escaped ?? single ?? (double ?? "").replace(/\\(["\\$`])/g, "$1"),
    ),
  );
}

/** Keeps includes, macros and dialect. Everything else is about one compiler or one machine. */
function portableFlags(args: readonly string[], directory: string): string[] {
  const flags: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const word = args[index] ?? "";
    const [, option, attached] = WITH_PATH.exec(word) ?? WITH_MACRO.exec(word) ?? [];
    if (option) {
      const value = attached || args[++index] || "";
      if (WITH_MACRO.test(option)) {
        // Fortified calls abort before the sanitizer can say what was overrun.
        if (!value.startsWith("_FORTIFY_SOURCE")) flags.push(option + value);
      } else if (!CROSS_HEADERS.test(value) && !value.startsWith("-")) {
        flags.push(option, path.resolve(directory, value));
      }
    } else if (PLAIN.test(word) || (process.arch === "x64" && VECTOR_UNIT.test(word))) {
      // Older versions of clang know the newest standards only by their working names.
      flags.push(word.replace(/\+\+2[36c]$/, "++2b").replace(/(?<=-std=(?:c|gnu))23$/, "2x"));
    }
  }
  return flags;
}

/** Reads the databases, nearest to the root first. Entries for files that are not on this machine are left out. */
export async function readCompileDatabase(workspace: Workspace, files: readonly string[]): Promise<CompileEntry[]> {
  const entries: CompileEntry[] = [];
  for (const database of files.toSorted((a, b) => a.length - b.length)) {
    let listed: z.infer<typeof schema>;
    try {
      listed = schema.parse(JSON.parse(decodeText(await readFile(database))?.trim() || "[]"));
    } catch (cause) {
      throw new UserError(
        `${workspace.relative(database)} is not a compilation database. Generate it again, or remove it.`,
        { cause },
      );
    }
    for (const entry of listed) {
      const directory = path.resolve(path.dirname(database), entry.directory);
      const file = path.resolve(directory, entry.file);
      if (!/\.(?:c|cc|cp|cpp|cxx|c\+\+)$/i.test(file) || !existsSync(file)) continue;
      entries.push({
        file: realPath(file),
        flags: portableFlags(entry.arguments ?? splitCommand(entry.command ?? ""), realPath(directory)),
      });
    }
  }
  return entries;
}
