import { useEffect, useState } from "preact/hooks";
import { send, store, useTopic } from "../connection";
import { Icon } from "../controls";
import { type Suggestion, suggestionsFor, triggerAt } from "./suggestions";

const LIST_ID = "suggestions";
/** Typing pauses this long before the host is asked. */
const ASK_AFTER_MS = 80;

const optionId = (index: number) => `${LIST_ID}-${index}`;

/** The list that opens over the input after a `/` or an `@`. The focus stays in the input, which passes on its keys. */
export function useSuggestions(text: string, caret: number, replace: (text: string, caret: number) => void) {
  useTopic("offers");
  const trigger = triggerAt(text, caret);
  const typed = trigger && trigger.mark + trigger.query;
  const [dismissed, setDismissed] = useState<string>();
  const [moved, setMoved] = useState({ typed, index: 0 });
  const items = trigger && typed !== dismissed ? suggestionsFor(trigger, store.offers) : [];
  const active = moved.typed === typed ? Math.min(moved.index, items.length - 1) : 0;

  useEffect(() => {
    setDismissed(undefined);
    if (trigger?.mark !== "@") return;
    const timer = setTimeout(() => send({ type: "mentions", query: trigger.query }), ASK_AFTER_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  useEffect(() => void document.getElementById(optionId(active))?.scrollIntoView({ block: "nearest" }), [active]);

  function accept({ insert }: Suggestion): void {
    const before = `${text.slice(0, trigger?.start)}${insert} `;
    replace(before + text.slice(caret).replace(/^ /, ""), before.length);
  }

  function takesKey(event: KeyboardEvent): boolean {
    const chosen = items[active];
    if (!chosen || event.shiftKey) return false;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) setMoved({ typed, index: (active + step + items.length) % items.length });
    else if (event.key === "Escape") setDismissed(typed);
    // Enter on a word that is whole already sends the message.
    else if (event.key === "Tab" || (event.key === "Enter" && chosen.insert !== typed)) accept(chosen);
    else return false;
    event.preventDefault();
    return true;
  }

  const list = items.length > 0 && (
    <div class="suggestions" id={LIST_ID} role="listbox" aria-label="Suggestions">
      {items.map((item, index) => (
        <button
          key={item.insert + item.detail}
          type="button"
          class="suggestion"
          id={optionId(index)}
          role="option"
          aria-selected={index === active}
          tabIndex={-1}
          title={item.detail}
          onClick={() => accept(item)}
        >
          <Icon name={item.icon} />
          <span>{item.label}</span> <span class="brief">{item.detail}</span>
        </button>
      ))}
    </div>
  );
  const inputProps = {
    "aria-autocomplete": "list",
    ...(list && { "aria-controls": LIST_ID, "aria-activedescendant": optionId(active) }),
  } as const;
  return { list, inputProps, takesKey };
}
