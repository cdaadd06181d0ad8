import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { selectionLabel } from "../protocol/ask";
import type { CodeSelection, Draft } from "../protocol/webview";
import { loadDraft, runCommand, saveDraft, send } from "./connection";
import { Icon, IconButton } from "./controls";

const DEFAULT_QUESTION = "Explain this code.";
/** Safari ends a composition before the Enter that confirms it, and marks that key with this code. */
const IME_KEY_CODE = 229;

interface ComposerProps {
  model: string | undefined;
  busy: boolean;
  compose: Partial<Draft> | undefined;
}

function shortLabel(selection: CodeSelection): string {
  return selectionLabel({ ...selection, file: selection.file.replace(/^.*[/\\]/, "") });
}

export function Composer({ model, busy, compose }: ComposerProps) {
  const [draft, setDraft] = useState(loadDraft);
  const input = useRef<HTMLTextAreaElement>(null);
  const { selection } = draft;
  const question = draft.text.trim() || (selection ? DEFAULT_QUESTION : "");

  const change = (fields: Partial<Draft>) => setDraft((before) => ({ ...before, ...fields }));
  useLayoutEffect(() => saveDraft(draft), [draft]);
  useLayoutEffect(() => {
    if (!compose) return;
    change(compose);
    input.current?.focus();
  }, [compose]);

  function submit(): void {
    if (busy || !question) return;
    if (!model) {
      // The question stays in the box until there is a model to answer it.
      runCommand("selectModel");
      return;
    }
    send(selection ? { type: "analyze", text: question, selection } : { type: "chat", text: question });
    setDraft({ text: "" });
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === IME_KEY_CODE) return;
    event.preventDefault();
    submit();
  }

  return (
    <div class="composer">
      {selection && (
        <div class="attachment" title={selection.file}>
          <Icon name="file-code" />
          <span class="brief">{shortLabel(selection)}</span>
          <IconButton icon="close" label="Remove the selection" onClick={() => change({ selection: undefined })} />
        </div>
      )}
      <textarea
        ref={input}
        rows={1}
        aria-label="Message"
        placeholder={selection ? DEFAULT_QUESTION : "Ask about the code"}
        value={draft.text}
        onInput={(event) => change({ text: event.currentTarget.value })}
        onKeyDown={onKeyDown}
      />
      <div class="composer-actions">
        <button type="button" class="model" title="Select Model" onClick={() => runCommand("selectModel")}>
          <span class="brief">{model?.replace(/^[^/]*\//, "") ?? "No model"}</span>
          <Icon name="chevron-down" />
        </button>
        <IconButton
          icon={busy ? "stop-circle" : "send"}
          label={busy ? "Stop" : "Send"}
          disabled={!busy && !question}
          onClick={busy ? () => send({ type: "stop" }) : submit}
        />
      </div>
    </div>
  );
}
