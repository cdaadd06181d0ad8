import { readdir } from "node:fs/promises";
import { posix } from "node:path";
import { UserError } from "../protocol/errors";
import { readText } from "../workspace/text";
import { realPath, type Workspace } from "../workspace/workspace";
import type { Design } from "./design/design";
import { readIfPresent } from "./files/find";

/** What the design is held against. Expectations read from its own comments or code cannot show that it is wrong. */
export type Specification = {
  source: "file" | "comments";
  /** Relative to the workspace. Absent for comments. */
  file?: string;
  /** How messages name it. */
  label: string;
  text: string;
};

/** A quotation shorter than this could be found in any document. */
const MIN_QUOTE_LETTERS = 12;
const FEW_MODULES = 3;
const DOCUMENT = /\.(md|markdown)$|^readme(\.(txt|rst))?$/i;
const NEVER_A_SPECIFICATION = /^(changelog|changes|contributing|licen[cs]e|code_of_conduct|security|agents)\./i;

/** The file that the user named, else Markdown beside the module, else the module's comments. `except` are never found. */
export async function findSpecification(
  workspace: Workspace,
  design: Pick<Design, "top" | "file">,
  named: string | undefined,
  except: string[] = [],
): Promise<Specification> {
  const file =
    named === undefined
      ? await markdownBeside(workspace, design, except)
      : workspace.relative(workspace.existing(named));
  if (file === undefined) {
    const source = (await readIfPresent(workspace, design.file)) ?? "";
    const comments = source.match(/\/\/.*|\/\*[\s\S]*?\*\//g) ?? [];
    return { source: "comments", label: `the comments in ${design.file}`, text: comments.join("\n") };
  }
  if (/\.(pdf|docx?|odt)$/i.test(file))
    throw new UserError(`${file} is not text. Export it as Markdown or plain text.`);
  const text = await readText(workspace.absolute(file), file);
  if (text.trim() === "") throw new UserError(`${file} is empty. Name the file that specifies ${design.top}.`);
  return { source: "file", file, label: file, text };
}

/** Whether the specification holds these words. Case, spacing, Markdown and comment marks do not count. */
export function quotes(specification: Pick<Specification, "text">, quote: string): boolean {
  const plain = (text: string) =>
    text
      .replace(/^\s*(\/\/+|>)/gm, "")
      .replace(/[\s`*_\\|"'“”‘’]/g, "")
      .toLowerCase();
  const wanted = plain(quote).replace(/[.。]$/, "");
  // A Chinese or Japanese character says as much as a few letters.
  const letters = wanted.replace(/[\u3040-\u9fff]/g, "xx").length;
  return letters >= MIN_QUOTE_LETTERS && plain(specification.text).includes(wanted);
}

async function markdownBeside(
  workspace: Workspace,
  design: Pick<Design, "top" | "file">,
  except: string[],
): Promise<string | undefined> {
  const folder = posix.dirname(design.file);
  const names = (await readdir(workspace.absolute(folder))).sort();
  const modules = names.filter((name) => /\.s?v$/i.test(name)).map(stemOf);
  const ranked: { file: string; rank: number }[] = [];
  for (const name of names.filter((each) => DOCUMENT.test(each) && !NEVER_A_SPECIFICATION.test(each))) {
    const file = posix.join(folder, name);
    // Its text goes to the model, and it may be a link to anywhere.
    const target = realPath(workspace.absolute(file));
    const leadsOut = workspace.contains(workspace.absolute(file)) && !workspace.contains(target);
    if (except.includes(file) || leadsOut || workspace.isWithheld(workspace.absolute(file))) continue;
    const text = await readIfPresent(workspace, file).catch(() => undefined);
    const rank = text?.trim() ? rankDocument(stemOf(name), text, design, modules) : undefined;
    if (rank !== undefined) ranked.push({ file, rank });
  }
  return ranked.sort((a, b) => a.rank - b.rank)[0]?.file;
}

/** Lower is likelier to be the specification. Undefined for a document about something else. */
function rankDocument(
  stem: string,
  text: string,
  design: Pick<Design, "top" | "file">,
  modules: string[],
): number | undefined {
  const top = design.top.toLowerCase();
  const subject = stem.replace(/[_.-]?spec(ification)?$/, "");
  if (subject === top || subject === stemOf(posix.basename(design.file))) return 0;

  const namesModule = text.toLowerCase().includes(top);
  // The README of a whole library would leave the model nothing to work from once the RTL is hidden.
  if (modules.includes(subject) || (modules.length > FEW_MODULES && !namesModule)) return undefined;
  if (subject === "") return 1;
  if (stem === "readme") return 2;
  return namesModule ? 3 : 4;
}

function stemOf(name: string): string {
  return posix.parse(name).name.toLowerCase();
}
