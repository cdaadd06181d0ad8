import type { Survivor } from "../../protocol/grade";
import { codeBlock, escapeMarkdown, inlineCode } from "../../protocol/markdown";

/** A survivor as Markdown: its place, what would kill it, and its diff. */
export function describeSurvivor({ id, file, line, diff, changedOutputs }: Survivor): string {
  const advice =
    changedOutputs.length > 0
      ? `It changed ${escapeMarkdown(changedOutputs.join(", "))}, and no check noticed.`
      : "No output changed: it needs other stimulus, or makes no difference.";
  return `${inlineCode(`${file}:${line}`)} (${id}). ${advice}\n\n${codeBlock(diff, "diff")}`;
}
