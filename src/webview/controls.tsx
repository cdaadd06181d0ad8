import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Outcome } from "../protocol/findings";
import type { Status } from "../protocol/parts";
import { STATUS_LOOKS } from "../protocol/presentation";
import { send } from "./connection";

const COPIED_MS = 1500;
/** Safari ends a composition before the Enter that confirms it, and marks that key with this code. */
const IME_KEY_CODE = 229;

/** For an element that scrolls and may hold no control, so that the keyboard can reach it. */
export const SCROLLS = { tabIndex: 0 };

export const OUTCOME_LOOKS: Record<Outcome, { icon: string; tone: string; title: string }> = {
  bug: { icon: "error", tone: "bad", title: "Bug found" },
  clean: { icon: "pass", tone: "good", title: "Nothing found" },
  inconclusive: { icon: "warning", tone: "doubtful", title: "Inconclusive" },
};

/** Whether a key belongs to an input method, and not to the page. */
export function isComposing(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === IME_KEY_CODE;
}

/** A codicon that only decorates. */
export function Icon({ name }: { name: string }) {
  return <span class={`codicon codicon-${name}`} aria-hidden="true" />;
}

export function StatusIcon({ status }: { status: Status }) {
  const { icon, label } = STATUS_LOOKS[status];
  return <span class={`codicon codicon-${icon} status-${status}`} role="img" aria-label={label} title={label} />;
}

export function IconButton(props: { icon: string; label: string; disabled?: boolean; onClick(): void }) {
  const { icon, label, disabled = false, onClick } = props;
  return (
    <button type="button" class="icon-button" aria-label={label} title={label} disabled={disabled} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}

export function CopyButton({ label, text }: { label: string; text: string }) {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    const timer = copied ? setTimeout(() => setCopied(false), COPIED_MS) : undefined;
    return () => clearTimeout(timer);
  }, [copied]);
  const copy = () => {
    send({ type: "copy", text });
    setCopied(true);
  };
  return <IconButton icon={copied ? "check" : "copy"} label={copied ? "Copied" : label} onClick={copy} />;
}

export function Button(props: { label: string; secondary?: boolean; title?: string; onClick(): void }) {
  const { label, secondary = false, title, onClick } = props;
  return (
    <button type="button" class={secondary ? "button secondary" : "button"} title={title} onClick={onClick}>
      {label}
    </button>
  );
}

interface FoldProps {
  heading: ComponentChildren;
  /** Holds until the user opens or closes it. */
  openByDefault?: boolean;
  children: ComponentChildren;
}

/** One line that opens to more. The content is not rendered while it is closed. */
export function Fold({ heading, openByDefault = false, children }: FoldProps) {
  const [choice, setChoice] = useState<boolean>();
  const open = choice ?? openByDefault;
  return (
    <>
      <button type="button" class="fold" aria-expanded={open} onClick={() => setChoice(!open)}>
        {heading}
        <Icon name={open ? "chevron-down" : "chevron-right"} />
      </button>
      {open && children}
    </>
  );
}
