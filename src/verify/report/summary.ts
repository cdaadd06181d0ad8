import type { Count } from "../../protocol/findings";
import { codeBlock, escapeMarkdown, inlineCode } from "../../protocol/markdown";
import { counted } from "../../protocol/wording";
import { describeScore } from "../evidence/mutation";
import type { Conclusion } from "./conclusion";

const MAX_DOUBT_LENGTH = 1500;

export function describeCount({ covered, total }: Count): string {
  return total === 0 ? "none to cover" : `${covered} of ${total} (${Math.floor((100 * covered) / total)}%)`;
}

/** The result in a few lines of Markdown, for the top of the report and the end of the session. */
export function summarise(top: string, conclusion: Conclusion): string {
  const { outcome, scope, findings, waivedFindings, tests, lines, mutation, doubts } = conclusion;
  const module = inlineCode(top);
  const confirmed = findings.filter((finding) => finding.verdict === "confirmed").length;
  const besides = waivedFindings.length > 0 ? ", besides what is waived" : "";
  const headline = {
    bug: `**${counted(confirmed, "confirmed bug")} in ${module}.**`,
    clean: `**No ${scope === "structural" ? "structural fault" : "bug"} found in ${module}${besides}.**`,
    inconclusive: `**Inconclusive for ${module}.**`,
  }[outcome];
  const sentences = [
    headline,
    findings.length > confirmed && `${counted(findings.length - confirmed, "unconfirmed finding")}.`,
    waivedFindings.length > 0 && `${counted(waivedFindings.length, "waived finding")}.`,
    tests.passed + tests.failed > 0
      ? `Tests: ${tests.passed} passed, ${tests.failed} failed.`
      : "The flow ran no tests.",
    lines && `Lines covered: ${describeCount(lines)}.`,
    mutation && `The tests kill ${describeScore(mutation)}.`,
    scope === "structural" && "No model was used, so Faultline did not check behaviour against a specification.",
  ];
  return [sentences.filter(Boolean).join(" "), ...doubts.map(describeDoubt)].join("\n\n");
}

/** Its first line as text, and any program output after that as a block. */
function describeDoubt(doubt: string): string {
  const [first = "", ...rest] = doubt.slice(0, MAX_DOUBT_LENGTH).trim().split("\n");
  return rest.length > 0 ? `${escapeMarkdown(first)}\n\n${codeBlock(rest.join("\n"))}` : escapeMarkdown(first);
}
