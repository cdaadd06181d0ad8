// How a waveform is read and drawn, in the report and in the sidebar alike.
import type { WaveSignal } from "./pictures";

/** Where a row's two levels lie, how wide a character of a label is, and where a time lies. All in pixels. */
export interface WaveGeometry {
  high: number;
  low: number;
  character: number;
  x(timeNs: number): number;
}

/** A stretch in which a signal holds one value. Anything but a bit at 0 or 1 is a `bus`, with as much of a label as fits. */
export interface WaveShape {
  path: string;
  bus?: { value: string; label: string; x: number };
}

export function valueBefore({ changes }: WaveSignal, timeNs: number): string {
  return changes.findLast((change) => change.timeNs < timeNs)?.value ?? "x";
}

export function waveShapes(
  { width, changes }: WaveSignal,
  { startNs, endNs }: { startNs: number; endNs: number },
  { high, low, character, x }: WaveGeometry,
): WaveShape[] {
  const first = changes.findLastIndex(({ timeNs }) => timeNs <= startNs);
  const shown = changes.slice(Math.max(0, first)).filter(({ timeNs }) => timeNs < endNs);
  return shown.map(({ timeNs, value }, index) => {
    const [from, to] = [x(Math.max(timeNs, startNs)), x(shown[index + 1]?.timeNs ?? endNs)];
    if (width === 1 && /^[01]$/.test(value)) {
      const [level, other] = value === "1" ? [high, low] : [low, high];
      return { path: `M${from} ${index > 0 ? other : level}V${level}H${to}` };
    }
    const slant = Math.min(3, (to - from) / 2);
    const middle = (high + low) / 2;
    const path = `M${from} ${middle}L${from + slant} ${high}H${to - slant}L${to} ${middle}L${to - slant} ${low}H${from + slant}Z`;
    const room = Math.floor((to - from - 2 * slant) / character);
    const label = value.length <= room ? value : room > 1 ? `…${value.slice(1 - room)}` : "";
    return { path, bus: { value, label, x: (from + to) / 2 } };
  });
}
