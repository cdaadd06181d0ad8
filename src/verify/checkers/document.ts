import { z } from "zod";
import { readIfPresent } from "../files/find";
import { fill } from "../stages/placeholders";
import { listOf, text } from "../stages/schema";
import { defineChecker, pass, refuse } from "./checker";

/** A Markdown document has the named sections, none of them empty, and if asked names every port. */
export const documentChecker = defineChecker({
  name: "DocumentChecker",
  args: z.strictObject({ file: z.string(), sections: listOf(text), every_port: z.boolean().default(false) }),
  async check(args, { job }) {
    const file = fill(args.file, job.flow.variables);
    const markdown = await readIfPresent(job.run.workspace, file);
    if (!markdown?.trim()) return refuse(`Write ${file}: it is missing or empty.`, [], [file]);

    const absent = args.sections.filter((title) => !hasSection(markdown, title));
    if (absent.length > 0) {
      const headings = absent.map((title) => `## ${title}`);
      return refuse(`Add these headings to ${file}, each with text under it:`, headings, [file]);
    }
    const words = new Set(markdown.match(/[\w$]+/g));
    const unnamed = job.design.ports.filter((port) => !words.has(port.name) && !words.has(port.pythonName));
    if (args.every_port && unnamed.length > 0) {
      const names = unnamed.map((port) => port.pythonName);
      return refuse(`Describe these ports in ${file} too, by their full names:`, names, [file]);
    }
    return pass(`${file} is complete.`);
  },
});

function hasSection(markdown: string, title: string): boolean {
  const lines = markdown.split(/\r?\n/).filter((line) => line.trim() !== "");
  const depth = (line: string) => /^#+(?=\s)/.exec(line)?.[0].length ?? Number.POSITIVE_INFINITY;
  return lines.some((line, index) => {
    const next = lines[index + 1];
    return line.toLowerCase().includes(title.toLowerCase()) && next !== undefined && depth(next) > depth(line);
  });
}
