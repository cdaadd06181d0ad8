import type { Waveform } from "../../protocol/pictures";
import { waveShapes } from "../../protocol/waveform";

const ROW = 20;
const RULER = 18;
const BASELINE = 13.5;
/** Of the drawing's fixed-width type, in pixels. */
const CHARACTER = 6.1;
const LEAST_CYCLE_WIDTH = 26;
const MOST_NAME_SHARE = 0.4;
/** Leaves the mark of the failure clear of the edge. */
const MARGIN = 4;

export const timeLabel = (timeNs: number) => String(Number(timeNs.toFixed(3)));

/** Names differ most at their two ends, as in `s_axis_tready` and `m_axis_tvalid`. */
function abridge(name: string, room: number): string {
  const head = Math.floor((room - 1) / 3);
  return name.length <= room ? name : `${name.slice(0, head)}…${name.slice(head + 1 - room)}`;
}

/** As many of the cycles before the failure as fit in `width` pixels. */
export function WaveDrawing({ waveform, width, words }: { waveform: Waveform; width: number; words: string }) {
  const { endNs, periodNs, failing, signals } = waveform;
  const longest = Math.max(...signals.map(({ name }) => name.length));
  const room = Math.max(4, Math.min(longest, Math.floor((width * MOST_NAME_SHARE) / CHARACTER)));
  const left = Math.ceil(room * CHARACTER) + 8;
  const right = width - MARGIN;
  const cycles = Math.max(2, Math.floor((right - left) / LEAST_CYCLE_WIDTH));
  const startNs = Math.max(waveform.startNs, endNs - cycles * periodNs);
  // On the middle of a pixel, where a line is sharp.
  const x = (timeNs: number) => Math.round(left + ((right - left) * (timeNs - startNs)) / (endNs - startNs || 1)) - 0.5;
  const height = RULER + signals.length * ROW;

  const failure = `${timeLabel(endNs)} ns`;
  const grid = Array.from({ length: Math.floor((endNs - startNs) / periodNs) }, (_, at) => endNs - (at + 1) * periodNs);
  const hasRoomForStart = (timeLabel(startNs).length + failure.length + 2) * CHARACTER < right - left;
  const geometry = { high: 4.5, low: ROW - 4.5, character: CHARACTER, x };
  return (
    <svg class="wave" width={width} height={height} role="img" aria-label={words}>
      {grid.map((timeNs) => (
        <path key={timeNs} class="grid" d={`M${x(timeNs)} ${RULER - 2}V${height}`} />
      ))}
      {hasRoomForStart && (
        <text class="time" x={left} y="11">
          {timeLabel(startNs)}
        </text>
      )}
      {signals.map((signal, index) => (
        <g
          key={signal.name}
          class={signal.name === failing ? "signal failing" : "signal"}
          transform={`translate(0 ${RULER + index * ROW})`}
        >
          {signal.name === failing && <rect width={right} height={ROW} rx="2" />}
          <text x="2" y={BASELINE}>
            <title>{signal.name}</title>
            {abridge(signal.name, room)}
          </text>
          {waveShapes(signal, { startNs, endNs }, geometry).map(({ path, bus }, at) => (
            <g key={at}>
              {bus && <title>{bus.value}</title>}
              <path class={bus ? (/^[xz]$/.test(bus.value) ? "bus unknown" : "bus") : undefined} d={path} />
              {bus && (
                <text x={bus.x} y={BASELINE} text-anchor="middle">
                  {bus.label}
                </text>
              )}
            </g>
          ))}
        </g>
      ))}
      <g class="failure">
        <path d={`M${right} ${RULER - 3}V${height}`} />
        <path class="pointer" d={`M${right - 4} ${RULER - 5}h8l-4 5z`} />
        <text x={width} y="10" text-anchor="end">
          {failure}
        </text>
      </g>
    </svg>
  );
}
