import type { ComponentChildren } from "preact";

interface ExhibitProps {
  title: string;
  note?: string;
  /** Buttons, at the end of the title's line. */
  actions?: ComponentChildren;
  children: ComponentChildren;
}

/** One piece of evidence on a finding's card. */
export function Exhibit({ title, note, actions, children }: ExhibitProps) {
  return (
    <div class="exhibit">
      <div class="exhibit-title">
        <h4 class="caption">{title}</h4>
        <span class="brief quiet">{note}</span>
        {actions}
      </div>
      {children}
    </div>
  );
}
