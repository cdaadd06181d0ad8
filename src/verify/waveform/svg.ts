import MarkdownIt from "markdown-it";
import type { Waveform, WaveSignal } from "../../protocol/pictures";
import { type WaveShape, waveShapes } from "../../protocol/waveform";

const { escapeHtml } = new MarkdownIt().utils;

const ROW = 26;
const HIGH = 5;
const LOW = 21;
const PLOT = 640;
const CHARACTER = 7.3;

/** A waveform as an SVG element. The page's style sheet gives the colours. */
export function drawAsSvg({ startNs, endNs, periodNs, failing, signals }: Waveform): string {
  const left = Math.ceil(Math.max(...signals.map(({ name }) => name.length)) * CHARACTER) + 16;
  const x = (timeNs: number) => Number((left + (PLOT * (timeNs - startNs)) / (endNs - startNs)).toFixed(1));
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
  const geometry = { high: HIGH, low: LOW, character: CHARACTER, x };
  const draw = (signal: WaveSignal) => waveShapes(signal, { startNs, endNs }, geometry).map(drawShape).join("");
  const rows = signals.map(
    (signal, index) =>
      `<g class="${signal.name === failing ? "failing" : "signal"}" transform="translate(0 ${(index + 1) * ROW})">` +
      `<text y="17">${escapeHtml(signal.name)}</text>${draw(signal)}</g>`,
  );
  const title = `The ports from ${startNs} ns to the failure at ${endNs} ns`;
  return `<svg role="img" aria-label="${title}" viewBox="0 0 ${width} ${height}" width="${width}">${grid.join("")}${rows.join("")}</svg>`;
}

function drawShape({ path, bus }: WaveShape): string {
  if (!bus) return `<path d="${path}"/>`;
  return (
    `<g><title>${escapeHtml(bus.value)}</title><path class="bus" d="${path}"/>` +
    `<text x="${bus.x}" y="17" text-anchor="middle">${escapeHtml(bus.label)}</text></g>`
  );
}
