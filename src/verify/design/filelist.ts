import { existsSync } from "node:fs";
import path from "node:path";
import { UserError } from "../../protocol/errors";
import { readText } from "../../workspace/text";
import type { Workspace } from "../../workspace/workspace";

/** What a .f file says. Paths are relative to the workspace. */
export type Filelist = {
  files: string[];
  includeDirs: string[];
  /** Folders (-y) and files (-v) to take modules from as they are needed. */
  libraries: string[];
  defines: Record<string, string>;
  parameters: Record<string, string>;
  top?: string;
};

type Word = { text: string; line: number };

const COMMENT = /"[^"\n]*"|\/\*[\s\S]*?\*\/|(?<=^|\s)(?:\/\/|#).*/gm;
const TOP_OPTIONS = new Set(["-top", "--top", "--top-module", "-s"]);
const SOURCE_NAME = /\.(s?vh?|svi|svp|vp|vlog|verilog|vhdl?|inc|h)$/i;

export function emptyFilelist(): Filelist {
  return { files: [], includeDirs: [], libraries: [], defines: {}, parameters: {} };
}

/** Reads a filelist and those that it names. Options meant for other tools are passed over. */
export async function readFilelist(workspace: Workspace, file: string): Promise<Filelist> {
  const list = emptyFilelist();
  await readInto(list, workspace, [file]);
  return { ...list, files: [...new Set(list.files)] };
}

/** `chain` is this filelist, then those that led to it. */
async function readInto(list: Filelist, workspace: Workspace, chain: string[]): Promise<void> {
  const [file = ""] = chain;
  const words = wordsOf(await readText(workspace.absolute(file), file));

  // Tools disagree on what a relative path starts from, so each likely folder is tried.
  const bases = [...chain.map((each) => path.dirname(workspace.absolute(each))), workspace.root];
  const find = (word: Word) => {
    const written = expandVariables(word, file).replaceAll("\\", "/");
    const found = bases.map((base) => path.resolve(base, written)).find(existsSync);
    return found && workspace.relative(found);
  };
  const need = (word: Word) => {
    const found = find(word);
    if (found) return found;
    throw new UserError(`${file}:${word.line}: ${word.text} does not exist. Correct the path, or remove the line.`);
  };

  for (let word = words.shift(); word; word = words.shift()) {
    const { text, line } = word;
    const argument = () => {
      const next = words.shift();
      if (next) return next;
      throw new UserError(`${file}:${line}: ${text} needs a value after it.`);
    };
    if (text === "-f" || text === "-F") {
      const nested = need(argument());
      if (chain.includes(nested)) throw new UserError(`${file}:${line}: ${nested} includes itself. Remove the line.`);
      await readInto(list, workspace, [nested, ...chain]);
    } else if (text === "-y" || text === "-v") {
      list.libraries.push(need(argument()));
    } else if (TOP_OPTIONS.has(text)) {
      list.top = argument().text;
    } else if (/^(\+incdir\+|-I|-incdir$)/.test(text)) {
      const folders = /^-(I|incdir)$/.test(text) ? [argument().text] : text.replace(/^\+incdir\+|^-I/, "").split("+");
      list.includeDirs.push(...folders.filter(Boolean).flatMap((folder) => find({ text: folder, line }) ?? []));
    } else if (/^(\+define\+|-D)/.test(text)) {
      const definitions = text.replace(/^\+define\+|^-D/, "").split(/\+(?=[A-Za-z_]|$)/);
      for (const each of definitions.filter(Boolean)) assign(list.defines, expandVariables({ text: each, line }, file));
    } else if (/^-G\w+=/.test(text)) {
      assign(list.parameters, text.slice(2));
    } else if (!/^[-+]/.test(text) && SOURCE_NAME.test(text)) {
      list.files.push(need(word));
    }
  }
}

function assign(record: Record<string, string>, definition: string): void {
  const [name = "", ...value] = definition.split("=");
  record[name] = value.length > 0 ? value.join("=") : "1";
}

function wordsOf(text: string): Word[] {
  const code = text.replace(COMMENT, (match) => (match.startsWith('"') ? match : match.replace(/[^\n]/g, "")));
  return code.split("\n").flatMap((content, index) => {
    const words = content.replace(/\\\s*$/, "").match(/(?:"[^"]*"|[^\s"])+/g) ?? [];
    // One source name on a line, after words that are not options, is a path with spaces.
    const isOnePath = words.length > 1 && words.slice(0, -1).every((w) => !/^[-+]/.test(w) && !SOURCE_NAME.test(w));
    return (isOnePath ? [content.trim()] : words).map((word) => ({
      text: /^(\+define|-D|-G)/.test(word) ? word.replaceAll('\\"', '"') : word.replaceAll('"', ""),
      line: index + 1,
    }));
  });
}

function expandVariables({ text, line }: Word, file: string): string {
  return text.replace(/\$(?:\{(\w+)\}|\((\w+)\)|(\w+))/g, (_match, braced, bracketed, bare) => {
    const name: string = braced ?? bracketed ?? bare;
    const value = process.env[name];
    if (value !== undefined) return value;
    throw new UserError(`${file}:${line}: the variable ${name} is not set. Set it, or write the path out.`);
  });
}
