import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Status } from "../protocol/parts";
import { STATUS_LOOKS } from "../protocol/presentation";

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
