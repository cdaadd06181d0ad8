import { isUserError, UserError } from "../../protocol/errors";
import { escapeMarkdown, inlineCode } from "../../protocol/markdown";
import type { Part, PartBody } from "../../protocol/parts";
import type { ChatReport } from "../../protocol/results";
import type { RunContext } from "../../run/context";
import type { Session } from "../../session/session";
import { editablePath, readEditable, writeEditable } from "./editable-file";
import { type EditPart, isEditPart, readVersion, versionName } from "./versions";

function revise(session: Session, part: Part, change: Partial<PartBody>): void {
  session.emit({ type: "part", part: { ...part, ...change, updatedAt: Date.now() } as Part });
}

/** Takes back one file's edits, or none if anybody else has changed the file between them or since. */
async function restore({ workspace, stream: { session } }: RunContext, file: string, edits: EditPart[]): Promise<void> {
  const absolute = editablePath(workspace, file);
  const bytes = await readEditable(absolute, file);
  let version = bytes && versionName(bytes);
  for (const { view } of edits.toReversed()) {
    if (version === view.after) version = view.before;
    else if (version !== view.before && version !== edits[0]?.view.before) {
      throw new UserError(`${file} has changed since. Take that change back first.`);
    }
  }
  await writeEditable(absolute, version === undefined ? undefined : await readVersion(session, version));
  for (const part of edits) revise(session, part, { view: { ...part.view, decision: "undone" } });
}

/** A verdict that came after an edit says nothing of the code without it. */
function withdrawVerdicts(session: Session, edit: Part): void {
  const parts = [...session.state.parts.values()];
  for (const part of parts.slice(parts.findIndex(({ id }) => id === edit.id))) {
    if (part.view?.kind !== "fix" || part.view.status !== "fixed") continue;
    const text = "**Not proven:** edits that came before this verdict were undone.";
    revise(session, part, { text, view: { ...part.view, status: "unproven" } });
  }
}

/** Takes back the edits of one turn: of the run `turn`, or else of the latest that made any. */
export async function undoTurn(run: RunContext, turn: string | undefined): Promise<ChatReport> {
  const { session } = run.stream;
  const made = [...session.state.parts.values()].filter(isEditPart).filter(({ view }) => view.decision === "approved");
  const edits = made.filter(({ runId }) => runId === (turn ?? made.at(-1)?.runId));
  const [first] = edits;
  if (!first)
    throw new UserError("This chat has no edits to undo. Open the chat that made them, or give its --session.");

  const undone: string[] = [];
  const kept: string[] = [];
  for (const file of new Set(edits.map(({ view }) => view.file))) {
    try {
      const ofFile = edits.filter(({ view }) => view.file === file);
      await restore(run, file, ofFile);
      undone.push(inlineCode(file));
    } catch (error) {
      if (!isUserError(error)) throw error;
      kept.push(error.message);
    }
  }
  if (undone.length > 0) withdrawVerdicts(session, first);
  const lines = [
    ...(undone.length > 0 ? [`Undid the edits of ${undone.join(", ")}.`] : []),
    ...kept.map((reason) => `Not undone: ${escapeMarkdown(reason)}`),
  ];
  const text = lines.join("\n\n");
  run.stream.say(text);
  session.saveTranscript([
    ...session.transcript,
    { role: "user", text: "/undo" },
    { role: "assistant", text, calls: [] },
  ]);
  return { text, ...(kept.length > 0 && { unfinished: kept.join(" ") }) };
}
