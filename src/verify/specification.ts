import { readdir } from "node:fs/promises";
import { posix } from "node:path";
import { UserError } from "../protocol/errors";
import { readText } from "../workspace/text";
import type { Workspace } from "../workspace/workspace";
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
const NEVER_A_SPECIFICATION = /^(changelog|changes|contributing|licen[cs]e|code_of_conduct|security|agents|claude)\./i;

/** The file that the user named, else Markdown beside the module, else the module's comments. */
export async function findSpecification(
  workspace: Workspace,
  design: Pick<Design, "top" | "file">,
  named: string | undefined,
): Promise<Specification> {
  const file =
    named === undefined ? await markdownBeside(workspace, design) : workspace.relative(workspace.existing(named));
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
export function quotes(specification: Specification, quote: string): boolean {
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
  { top, file }: Pick<Design, "top" | "file">,
): Promise<string | undefined> {
  const folder = posix.dirname(file);
  const names = (await readdir(workspace.absolute(folder))).sort();
  const ranked: { path: string; rank: number }[] = [];
  for (const name of names.filter((each) => /\.(md|markdown)$|^readme(\.(txt|rst))?$/i.test(each))) {
    const path = posix.join(folder, name);
    if (NEVER_A_SPECIFICATION.test(name) || workspace.isWithheld(workspace.absolute(path))) continue;
    const text = await readIfPresent(workspace, path).catch(() => undefined);
    if (!text?.trim()) continue;
    const stem = name.toLowerCase().replace(/\.\w+$/, "");
    const isAboutSibling = names.some(
      (other) =>
        other !== posix.basename(file) && /\.s?v$/.test(other) && other.toLowerCase().replace(/\.\w+$/, "") === stem,
    );
    const tests = [
      stem.replace(/[_.-]?spec(ification)?$/, "") === top.toLowerCase(),
      /^spec(ification)?$/.test(stem),
      stem === "readme",
      !isAboutSibling && text.includes(top),
      !isAboutSibling,
    ];
    if (tests.includes(true)) ranked.push({ path, rank: tests.indexOf(true) });
  }
  return ranked.sort((a, b) => a.rank - b.rank)[0]?.path;
}
