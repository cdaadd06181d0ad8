import { createInterface } from "node:readline/promises";
import { setImmediate as nextPoll, setTimeout as sleep } from "node:timers/promises";
import { styleText } from "node:util";
import type { Approval, ApprovalRequest } from "../protocol/host";
import { visible } from "../protocol/presentation";

const TYPE_AHEAD_MS = 50;
const DIFF_COLOURS: Record<string, "green" | "red" | "cyan"> = { "+": "green", "-": "red", "@": "cyan" };

function coloured(diff: string): string {
  if (!process.stderr.hasColors()) return diff;
  return diff.replace(/^([-+@]).*/gm, (line, mark: string) => styleText(DIFF_COLOURS[mark] ?? "reset", line));
}

/** Only a plain yes approves. Anything else is a refusal with a comment, of which the "no" in "no tabs" is a part. */
export function parseReply(typed: string, canRemember: boolean): Approval {
  const reply = typed.trim();
  if (!reply) return { answer: "unanswered" };
  if (/^y(es)?$/i.test(reply)) return { answer: "approved" };
  if (canRemember && /^a(lways)?$/i.test(reply)) return { answer: "approved", remember: true };
  if (canRemember && /^never$/i.test(reply)) return { answer: "rejected", remember: true };
  return { answer: "rejected", comment: reply.replace(/^(n\s|no?\s*([,:.]|$))\s*/i, "") };
}

/** What was typed before a question showed, such as a second "y" to the last one, is no answer to it. */
async function dropTypeAhead(): Promise<void> {
  process.stdin.setRawMode(true).resume();
  await sleep(TYPE_AHEAD_MS);
  // On a busy machine the timer may be due before the terminal was read at all.
  await nextPoll();
}

/** Asks on the terminal. Without one nothing waits for input. */
export async function askOnTerminal(request: ApprovalRequest, signal: AbortSignal): Promise<Approval> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return { answer: "unanswered" };
  const { kind, title, canRemember = false, covers } = request;
  const detail = visible(request.detail);
  await dropTypeAhead();
  process.stderr.write(`\n${visible(title)}\n${kind === "edit" ? coloured(detail) : detail}\n`);
  if (covers) process.stderr.write(`Always and never cover ${visible(covers)}.\n`);
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  // readline takes Ctrl-C for itself.
  lines.once("SIGINT", () => process.kill(process.pid, "SIGINT"));
  const closed = new Promise<string>((resolve) => lines.once("close", () => resolve("")));
  try {
    const question = `Approve? Type y, ${canRemember ? "always, never, " : ""}or n and any comment: `;
    const reply = await Promise.race([lines.question(question, { signal }).catch(() => ""), closed]);
    signal.throwIfAborted();
    return parseReply(reply, canRemember);
  } finally {
    lines.close();
  }
}
