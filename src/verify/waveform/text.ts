import type { Waveform } from "../../protocol/pictures";
import { valueBefore } from "../../protocol/waveform";

const LEVELS: Record<string, string> = { 0: "_", 1: "‾" };
const MIN_COLUMN = 3;

/** A waveform in fixed-width text, with a column for each half cycle. The last column is what the test judged. */
export function drawAsText({ startNs, endNs, periodNs, failing, signals }: Waveform): string {
  const count = Math.max(1, Math.round((endNs - startNs) / (periodNs / 2)));
  const ends = Array.from({ length: count }, (_, index) => endNs - ((count - 1 - index) * periodNs) / 2);
  const rows = signals.map((signal) => ({ signal, values: ends.map((end) => valueBefore(signal, end)) }));
  const column = Math.max(MIN_COLUMN, ...rows.flatMap(({ values }) => values.map((value) => value.length + 1)));
  const margin = Math.max(...signals.map(({ name }) => name.length)) + 2;

  const lines = rows.map(({ signal: { name, width }, values }) => {
    const cells = values.map((value, index) => {
      if (width === 1) return (LEVELS[value] ?? value).repeat(column);
      return (value === values[index - 1] ? "" : `|${value}`).padEnd(column);
    });
    return `${name.padEnd(margin)}${cells.join("")}${name === failing ? " <- fails" : ""}`.trimEnd();
  });
  const last = `${endNs} ns`;
  return [`${"".padEnd(margin)}${`${startNs} ns `.padEnd(count * column - last.length)}${last}`, ...lines].join("\n");
}
