import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { selectionLabel } from "../../protocol/ask";
import { isSlashCommand } from "../../protocol/slash-commands";
import type { CodeSelection, Draft } from "../../protocol/webview";
import { loadDraft, runCommand, saveDraft, send, store } from "../connection";
import { Icon, IconButton, isComposing } from "../controls";
import { useSuggestions } from "./suggestion-list";
import { UsageMeter } from "./usage-meter";

const DEFAULT_QUESTION = "Explain this code.";

interface ComposerProps {
  model: string | undefined;
  busy: boolean;
  compose: Partial<Draft> | undefined;
}

function shortLabel(selection: CodeSelection): string {
  return selectionLabel({ ...selection, file: selection.file.replace(/^.*[/\\]/, "") });
}

function Chip(props: { icon: string; label: string; title?: string; removal: string; onRemove(): void }) {
  return (
    <div class="attachment" title={props.title}>
      <Icon name={props.icon} />
      <span class="brief">{props.label}</span>
      <IconButton icon="close" label={props.removal} onClick={props.onRemove} />
    </div>
  );
}

function lastMessage(): Draft | undefined {
  const part = [...store.state.parts.values()].findLast((each) => store.isFromUser(each));
  return part?.type === "text" ? { text: part.text, replaces: part.runId } : undefined;
}

export function Composer({ model, busy, compose }: ComposerProps) {
  const [draft, setDraft] = useState(loadDraft);
  const [caret, setCaret] = useState(0);
  const input = useRef<HTMLTextAreaElement>(null);
  const { text, selection } = draft;
  // A message of another session cannot be replaced in this one.
  const replaces = store.state.messages.has(`${draft.replaces}.request`) ? draft.replaces : undefined;
  const question = text.trim() || (selection ? DEFAULT_QUESTION : "");

  const change = (fields: Partial<Draft>) => setDraft((before) => ({ ...before, ...fields }));
  const suggestions = useSuggestions(text, caret, (next, at) => {
    change({ text: next });
    setCaret(at);
    input.current?.focus();
    input.current?.setRangeText(next, 0, text.length);
    input.current?.setSelectionRange(at, at);
  });
  useLayoutEffect(() => saveDraft(draft), [draft]);
  useLayoutEffect(() => {
    if (!compose) return;
    // What is being typed is kept beside what comes back.
    const typed = text === compose.text ? "" : text;
    change({ ...compose, text: [compose.text, typed].filter(Boolean).join("\n\n") });
    input.current?.focus();
  }, [compose]);

  function submit(): void {
    if (!question) return;
    if (!model && !isSlashCommand(question)) {
      // The question stays in the box until there is a model to answer it.
      runCommand("selectModel");
      return;
    }
    const message = { text: question, replaces };
    send(selection ? { type: "analyze", ...message, selection } : { type: "chat", ...message });
    setDraft({ text: "" });
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (isComposing(event) || suggestions.takesKey(event)) return;
    if (event.key === "Enter" && !event.shiftKey) submit();
    else if (event.key === "ArrowUp" && !text) change(lastMessage() ?? {});
    else if (event.key === "Escape" && replaces) setDraft({ text: "" });
    else return;
    event.preventDefault();
  }

  const noteCaret = () => setCaret(input.current?.selectionStart ?? 0);
  return (
    <div class="composer">
      {suggestions.list}
      {replaces && (
        <Chip
          icon="edit"
          label="Editing a message"
          removal="Send as a new message"
          onRemove={() => change({ replaces: undefined })}
        />
      )}
      {selection && (
        <Chip
          icon="file-code"
          label={shortLabel(selection)}
          title={selection.file}
          removal="Remove the selection"
          onRemove={() => change({ selection: undefined })}
        />
      )}
      <textarea
        ref={input}
        rows={1}
        aria-label="Message"
        {...suggestions.inputProps}
        placeholder={selection ? DEFAULT_QUESTION : "Ask, @ to attach, / for commands"}
        value={text}
        onInput={(event) => {
          change({ text: event.currentTarget.value });
          noteCaret();
        }}
        onKeyDown={onKeyDown}
        onKeyUp={noteCaret}
        onClick={noteCaret}
      />
      <div class="composer-actions">
        <button type="button" class="model" title="Select Model" onClick={() => runCommand("selectModel")}>
          <span class="brief">{model?.replace(/^[^/]*\//, "") ?? "No model"}</span>
          <Icon name="chevron-down" />
        </button>
        <UsageMeter tokens={store.tokensUsed} context={store.state.context} />
        {(!busy || question) && (
          <IconButton icon="send" label={busy ? "Queue" : "Send"} disabled={!question} onClick={submit} />
        )}
        {busy && <IconButton icon="stop-circle" label="Stop" onClick={() => send({ type: "stop" })} />}
      </div>
    </div>
  );
}
