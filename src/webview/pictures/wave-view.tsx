import { useState } from "preact/hooks";
import type { Exhibits, Waveform } from "../../protocol/pictures";
import { valueBefore } from "../../protocol/waveform";
import { send } from "../connection";
import { IconButton, SCROLLS } from "../controls";
import { Exhibit } from "./exhibit";
import { useWidth } from "./use-width";
import { timeLabel, WaveDrawing } from "./wave-drawing";

function showEnd(element: HTMLElement | null): void {
  element?.scrollTo({ left: element.scrollWidth });
}

/** Each signal's value at the end of each cycle. The last column is what the test judged. */
function WaveTable({ waveform: { startNs, endNs, periodNs, failing, signals } }: { waveform: Waveform }) {
  const count = Math.max(1, Math.ceil((endNs - startNs) / periodNs));
  const times = Array.from({ length: count }, (_, index) => endNs - (count - 1 - index) * periodNs);
  return (
    <section class="wave-table" {...SCROLLS} aria-label="Values at the end of each cycle" ref={showEnd}>
      <table>
        <thead>
          <tr>
            <th scope="col">ns</th>
            {times.map((timeNs) => (
              <th key={timeNs} scope="col">
                {timeLabel(timeNs)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {signals.map((signal) => (
            <tr key={signal.name} class={signal.name === failing ? "failing" : undefined}>
              <th scope="row" title={signal.name}>
                {signal.name}
              </th>
              {times.map((timeNs) => (
                <td key={timeNs}>{valueBefore(signal, timeNs)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

/** The ports in the cycles before a failure, drawn or as a table. */
export function WaveView({ waveform }: { waveform: NonNullable<Exhibits["waveform"]> }) {
  const [frame, width] = useWidth<HTMLDivElement>();
  const [isTable, setTable] = useState(false);
  const { endNs, failing, signals, file, omitted } = waveform;
  const values = signals.map((signal) => `${signal.name} is ${valueBefore(signal, endNs)}`).join(", ");
  const words = `Waveform up to the failure${failing ? ` of ${failing}` : ""} at ${timeLabel(endNs)} ns, where ${values}`;
  const actions = (
    <>
      <IconButton
        icon={isTable ? "pulse" : "table"}
        label={isTable ? "Show as a waveform" : "Show as a table"}
        onClick={() => setTable(!isTable)}
      />
      <IconButton
        icon="link-external"
        label="Open in a waveform viewer"
        onClick={() => send({ type: "openWaveform", path: file })}
      />
    </>
  );
  return (
    <Exhibit title="Waveform" note={omitted > 0 ? `first ${signals.length} signals` : undefined} actions={actions}>
      <div class="wave-frame" ref={frame}>
        {isTable && <WaveTable waveform={waveform} />}
        {!isTable && width > 0 && <WaveDrawing waveform={waveform} width={width} words={words} />}
      </div>
    </Exhibit>
  );
}
