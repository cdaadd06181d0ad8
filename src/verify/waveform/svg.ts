import MarkdownIt from "markdown-it";
import type { Waveform, WaveSignal } from "../../protocol/verify";

const { escapeHtml } = new MarkdownIt().utils;

const ROW = 26;
const HIGH = 5;
const LOW = 21;
const PLOT = 640;
const CHARACTER = 7.3;

type Scale = (timeNs: number) => number;

/** A waveform as an SVG element. The page's style sheet gives the colours. */
export function drawAsSvg({ startNs, endNs, periodNs, failing, signals }: Waveform): string {
  const left = Math.ceil(Math.max(...signals.map(({ name }) => name.length)) * CHARACTER) + 16;
  const x: Scale = (timeNs) => Number((left + (PLOT * (timeNs - startNs)) / (endNs - startNs)).toFixed(1));
  const [width, height] = [left + PLOT + 48, (signals.length + 1) * ROW];

  const grid: string[] = [];
  for (let time = endNs; time >= startNs; time -= periodNs) {
    const kind = time === endNs ? "failure" : "grid";
    const label = `${Number(time.toFixed(3))}${time === endNs ? " ns" : ""}`;
    grid.push(
      `<path class="${kind}" d="M${x(time)} ${LOW}V${height}"/>`,
      `<text class="${kind}" x="${x(time)}" y="14" text-anchor="middle">${label}</text>`,
    );
  }
  const rows = signals.map(
    (signal, index) =>
      `<g class="${signal.name === failing ? "failing" : "signal"}" transform="translate(0 ${(index + 1) * ROW})">` +
      `<text y="17">${escapeHtml(signal.name)}</text>${drawSignal(signal, endNs, x)}</g>`,
  );
  const title = `The ports from ${startNs} ns to the failure at ${endNs} ns`;
  return `<svg role="img" aria-label="${title}" viewBox="0 0 ${width} ${height}" width="${width}">${grid.join("")}${rows.join("")}</svg>`;
}

function drawSignal({ width, changes }: WaveSignal, endNs: number, x: Scale): string {
  const shown = changes.filter(({ timeNs }) => timeNs < endNs);
  const parts = shown.map(({ timeNs, value }, index) => {
    const [from, to] = [x(timeNs), x(shown[index + 1]?.timeNs ?? endNs)];
    if (width === 1 && /^[01]$/.test(value)) {
      const [level, other] = value === "1" ? [HIGH, LOW] : [LOW, HIGH];
      return `<path d="M${from} ${index > 0 ? other : level}V${level}H${to}"/>`;
    }
    const slant = Math.min(3, (to - from) / 2);
    const middle = (HIGH + LOW) / 2;
    const outline = `M${from} ${middle}L${from + slant} ${HIGH}H${to - slant}L${to} ${middle}L${to - slant} ${LOW}H${from + slant}Z`;
    const room = Math.floor((to - from - 2 * slant) / CHARACTER);
    const label = value.length <= room ? value : room > 1 ? `…${value.slice(1 - room)}` : "";
    return (
      `<g><title>${escapeHtml(value)}</title><path class="bus" d="${outline}"/>` +
      `<text x="${(from + to) / 2}" y="17" text-anchor="middle">${escapeHtml(label)}</text></g>`
    );
  });
  return parts.join("");
}
