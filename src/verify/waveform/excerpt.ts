import type { Exhibits, Waveform } from "../../protocol/pictures";

const MOST_SIGNALS = 16;
const MOST_CHANGES = 40;
const LONGEST_VALUE = 34;

/** Keeps the low digits, as a label that is too long for its place does. */
export function shorten(value: string): string {
  return value.length > LONGEST_VALUE ? `…${value.slice(1 - LONGEST_VALUE)}` : value;
}

/** As much of a waveform as a session keeps. Where a signal changes very often, it starts later. */
export function excerptOf(waveform: Waveform, file: string): NonNullable<Exhibits["waveform"]> {
  const signals = waveform.signals.slice(0, MOST_SIGNALS).map((signal) => ({
    ...signal,
    changes: signal.changes.slice(-MOST_CHANGES).map(({ timeNs, value }) => ({ timeNs, value: shorten(value) })),
  }));
  const starts = waveform.signals.slice(0, MOST_SIGNALS).map(({ changes }) => changes.at(-MOST_CHANGES)?.timeNs ?? 0);
  const startNs = Math.max(waveform.startNs, ...starts);
  return { ...waveform, startNs, signals, file, omitted: waveform.signals.length - signals.length };
}
