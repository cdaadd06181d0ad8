import { codeBlock, escapeMarkdown, inlineCode } from "./markdown";
import type { Part, TodoItem } from "./parts";
import { DECISION_LABELS } from "./presentation";
import type { SessionSnapshot } from "./session-state";

function todoLines(items: readonly TodoItem[], indent = ""): string[] {
  return items.flatMap(({ status, content, children = [] }) => [
    `${indent}- [${status === "completed" ? "x" : " "}] ${escapeMarkdown(content)}`,
    ...todoLines(children, `${indent}  `),
  ]);
}

function partAsMarkdown(part: Part): string {
  switch (part.type) {
    case "text": {
      const { text, view } = part;
      if (view?.kind === "edit") return `${text}: ${DECISION_LABELS[view.decision]}\n\n${codeBlock(view.diff, "diff")}`;
      if (view?.kind === "approval") return `${text}\n\n${DECISION_LABELS[view.decision]}`;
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
      return todoLines(part.items).join("\n");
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
