import { structuredPatch } from "diff";
import type { ToolCallScope, ToolOutcome } from "../../agent/tool";
import { UserError } from "../../protocol/errors";
import { inlineCode } from "../../protocol/markdown";
import type { Decision } from "../../protocol/parts";
import { diffStat } from "../../protocol/presentation";
import { copiesRedaction, REDACTED, redact } from "../../session/secrets";
import type { Session } from "../../session/session";
import { decodeText } from "../../workspace/text";
import { askUser, CARD, refusal } from "../approvals/ask-user";
import type { Turn } from "../turn";
import { editablePath, readEditable, writeEditable } from "./editable-file";
import { rewriteBytes } from "./rewrite-bytes";
import { keepVersion } from "./versions";

const CONTEXT_LINES = 3;
const MOST_CHANGED_LINES = 5000;
const LONGEST_DIFF = 400_000;

function unifiedDiff(before: string, after: string): string {
  // A new file costs no search, however long it is.
  const maxEditLength = before ? MOST_CHANGED_LINES : Number.MAX_SAFE_INTEGER;
  const patch = structuredPatch("", "", before, after, "", "", { context: CONTEXT_LINES, maxEditLength });
  const diff = patch?.hunks
    .flatMap((hunk) => [`@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`, ...hunk.lines])
    .join("\n");
  if (diff !== undefined && diff.length <= LONGEST_DIFF) return diff;
  throw new UserError(
    `Nothing was changed: an edit has at most ${MOST_CHANGED_LINES} lines and ${LONGEST_DIFF} characters, so that it can be reviewed.`,
  );
}

/** Whether the mark of a secret that the model was not shown comes along with code from another file. */
function carriesRedaction({ transcript }: Session, before: string, after: string): boolean {
  if (before.includes(REDACTED) || !after.includes(REDACTED)) return false;
  return transcript.some(({ role, text }) => (role === "tool" ? text.includes(REDACTED) : redact(text) !== text));
}

/**
 * Shows a change of one file as a diff, and makes it once the user accepts. `change` is given the file's text, or
 * undefined if there is no such file.
 */
export async function proposeEdit(
  turn: Turn,
  { stream, nested = stream, signal }: ToolCallScope,
  given: string,
  change: (text: string | undefined) => string,
): Promise<ToolOutcome> {
  const { workspace } = turn;
  const absolute = editablePath(workspace, given);
  const file = workspace.relative(absolute);
  const old = await readEditable(absolute, file);
  const oldText = old && decodeText(old);
  const text = change(oldText);
  if (text === oldText) throw new UserError(`${file} already reads so. Nothing was changed.`);
  if (text.includes("\0")) throw new UserError("Nothing was changed: a text file holds no NUL character.");
  const { session } = nested;
  if (copiesRedaction(oldText ?? "", text) || carriesRedaction(session, oldText ?? "", text)) {
    throw new UserError(`Nothing was changed: ${REDACTED} stands for a secret, which would be lost. Edit around it.`);
  }
  const diff = unifiedDiff(oldText ?? "", text);
  const bytes = old ? rewriteBytes(old, text) : Buffer.from(text);

  const versions = { before: old && (await keepVersion(session, old)), after: await keepVersion(session, bytes) };
  const verb = old ? "Edit" : "Create";
  const show = (decision: Decision): void =>
    nested.put(CARD, {
      type: "text",
      text: `${verb} ${inlineCode(file)} (${diffStat(diff)})`,
      view: { kind: "edit", decision, file, diff, ...versions },
    });
  const request = { kind: "edit", title: `${verb} ${file}`, detail: diff } as const;
  const approval = await askUser(turn, nested, request, show);
  if (approval.answer !== "approved") return refusal(approval);

  try {
    // Undo goes by the Part, so that is on disk before the file changes.
    session.flush();
    signal.throwIfAborted();
    const now = await readEditable(editablePath(workspace, given), file);
    if (now && old ? !now.equals(old) : now !== old) {
      throw new UserError(`${file} changed while the edit waited, and was left as it is. Read it again.`);
    }
    await writeEditable(absolute, bytes);
  } catch (error) {
    show("failed");
    throw error;
  }
  turn.fixes.codeChanged();
  return { success: true, summary: `${old ? "Edited" : "Created"} ${file} (${diffStat(diff)}).` };
}
