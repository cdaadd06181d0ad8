import { codeBlock, escapeMarkdown, inlineCode } from "./markdown";
import type { Part, TodoItem } from "./parts";
import type { Exhibits, StageVerdict } from "./pictures";
import { DECISION_LABELS, REVIEW_LABELS } from "./presentation";
import type { SessionSnapshot } from "./session-state";

function todoLines(items: readonly TodoItem[], verdicts: readonly StageVerdict[], indent = ""): string[] {
  return items.flatMap(({ id, status, content, children = [] }) => {
    const verdict = verdicts.find((each) => each.id === id);
    const words = escapeMarkdown(verdict ? `${content}: ${verdict.text}` : content);
    return [
      `${indent}- [${status === "completed" ? "x" : " "}] ${words}`,
      ...todoLines(children, verdicts, `${indent}  `),
    ];
  });
}

function exhibitBlocks({ stack, input, mismatch, waveform }: Exhibits): string[] {
  const frames = (stack?.frames ?? []).map((frame) => `${frame.function} (${frame.file}:${frame.line})`);
  return [
    frames.length > 0 && codeBlock(frames.join("\n")),
    input && `Input: ${inlineCode(input.file)}`,
    mismatch && escapeMarkdown(`${mismatch.signal}: expected ${mismatch.expected}, actual ${mismatch.actual}`),
    waveform && `Waveform: ${inlineCode(waveform.file)}, at ${waveform.endNs} ns`,
  ].filter((block) => typeof block === "string");
}

function partAsMarkdown(part: Part): string {
  switch (part.type) {
    case "text": {
      const { text, view } = part;
      if (view?.kind === "edit") return `${text}: ${DECISION_LABELS[view.decision]}\n\n${codeBlock(view.diff, "diff")}`;
      if (view?.kind === "approval") return `${text}\n\n${DECISION_LABELS[view.decision]}`;
      if (view?.kind === "review") {
        return `${text}\n\n${REVIEW_LABELS[view.decision]}${view.comment ? `: ${escapeMarkdown(view.comment)}` : ""}`;
      }
      if (view?.kind === "finding") return [text, ...exhibitBlocks(view.exhibits ?? {})].join("\n\n");
      return view?.kind === "compaction" ? `${text}\n\n${view.summary}` : text;
    }
    case "tool": {
      const subject = Object.values(part.parameters).find((value) => typeof value === "string");
      const call = `Tool ${inlineCode(part.toolName)}${subject ? ` ${inlineCode(subject)}` : ""}: ${part.state}`;
      return part.result?.summary ? `${call}\n\n${codeBlock(part.result.summary)}` : call;
    }
    case "goal":
      return `### ${escapeMarkdown(part.title)}\n\n${part.description}`.trim();
    case "todo":
      return todoLines(part.items, part.view?.kind === "stages" ? part.view.verdicts : []).join("\n");
    case "progress":
    case "reasoning":
      return "";
  }
}

/** A session as one Markdown document, without its reasoning and progress bars. */
export function sessionAsMarkdown({ title, messages, parts }: SessionSnapshot): string {
  const fromUser = new Set(messages.filter(({ role }) => role === "user").map(({ id }) => id));
  const blocks = parts.map((part) =>
    part.type === "text" && fromUser.has(part.messageId)
      ? `## You\n\n${codeBlock(part.text)}\n\n## Faultline`
      : partAsMarkdown(part),
  );
  return `${[`# ${escapeMarkdown(title)}`, ...blocks.filter(Boolean)].join("\n\n")}\n`;
}
