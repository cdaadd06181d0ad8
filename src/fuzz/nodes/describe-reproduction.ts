import { loadPrompt } from "../../agent/prompts";
import { codeBlock } from "../../protocol/markdown";
import { cutText } from "../../session/stream";
import type { Job } from "../job";
import type { Reproduction, Site } from "../languages/language";
import { describeSite } from "../wording";

const REPORT_LIMIT = 6000;
const SHOWN_BYTES = 256;
const LINES_BEFORE = 25;
const LINES_BEFORE_CALL = 12;
const LINES_AFTER = 8;

async function codeAround({ run: { workspace } }: Job, site: Site, before: number, after: number): Promise<string> {
  if (workspace.isWithheld(workspace.absolute(site.file))) return `${site.file} is withheld.`;
  const lines = (await workspace.readText(site.file)).split("\n").map((line, index) => `${index + 1}: ${line}`);
  const shown = lines.slice(Math.max(0, site.line - 1 - before), site.line + after);
  return `${describeSite(site)}:\n\n${codeBlock(shown.join("\n"))}`;
}

/** All that a model needs to see of a crash. */
export async function describeReproduction(job: Job, { harness, crash }: Reproduction): Promise<string> {
  const input = Buffer.from(crash.input, "base64");
  const shown = input.subarray(0, SHOWN_BYTES);
  const text = shown.toString("latin1").replace(/[^ -~]/g, ".");
  const excerpts = await Promise.all([
    ...(crash.site ? [codeAround(job, crash.site, LINES_BEFORE, LINES_AFTER)] : []),
    ...crash.callers.map((caller) => codeAround(job, caller, LINES_BEFORE_CALL, 1)),
  ]);
  return loadPrompt("fuzz/reproduction", {
    report: codeBlock(cutText(crash.report, REPORT_LIMIT)),
    code: excerpts.join("\n\n") || "No frame is in the user's code.",
    size: input.length,
    input: codeBlock(`hex:  ${shown.toString("hex").replace(/../g, "$& ")}\ntext: ${text}`),
    origin: harness.origin,
    harness: codeBlock(harness.source),
  });
}
