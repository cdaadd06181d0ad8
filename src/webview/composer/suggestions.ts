import { formatMention, type MentionOffer } from "../../protocol/mentions";
import { SLASH_COMMANDS } from "../../protocol/slash-commands";

/** The word before the caret, if it begins a command or a mention. */
export interface Trigger {
  mark: "/" | "@";
  query: string;
  start: number;
}

export interface Suggestion {
  icon: string;
  label: string;
  detail: string;
  /** Takes the place of the trigger. */
  insert: string;
}

const ICONS: Record<MentionOffer["kind"], string> = {
  file: "file",
  symbol: "symbol-method",
  selection: "selection",
  problems: "warning",
};

const STANDING_OFFERS: MentionOffer[] = [
  { kind: "selection", name: "selection", label: "selection", detail: "The code selected in the editor" },
  { kind: "problems", name: "problems", label: "problems", detail: "The editor's errors and warnings" },
];

export function triggerAt(text: string, caret: number): Trigger | undefined {
  const found = /^\/[a-z]*$|(?<=^|\s)@[^\s"(]*$/.exec(text.slice(0, caret));
  return found ? { mark: found[0][0] as Trigger["mark"], query: found[0].slice(1), start: found.index } : undefined;
}

/** `offers` may answer an earlier query, so they are sifted again. */
export function suggestionsFor({ mark, query }: Trigger, offers: readonly MentionOffer[]): Suggestion[] {
  if (mark === "/") {
    return Object.entries(SLASH_COMMANDS)
      .filter(([name]) => name.startsWith(query))
      .map(([name, { description }]) => ({
        icon: "chevron-right",
        label: `/${name}`,
        detail: description,
        insert: `/${name}`,
      }));
  }
  const wanted = query.toLowerCase();
  return [
    ...STANDING_OFFERS.filter(({ name }) => name.startsWith(wanted)),
    ...offers.filter(({ name }) => name.toLowerCase().includes(wanted)),
  ].map(({ kind, label, detail, name }) => ({ icon: ICONS[kind], label, detail, insert: formatMention(name) }));
}
