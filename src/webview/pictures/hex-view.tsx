import { useState } from "preact/hooks";
import type { Exhibits } from "../../protocol/pictures";
import { send } from "../connection";
import { IconButton } from "../controls";
import { Exhibit } from "./exhibit";
import { useWidth } from "./use-width";

const ROWS_AT_FIRST = 4;
/** The least width, in pixels, for so many bytes in a row. */
const ROW_WIDTHS = [
  { bytes: 16, width: 440 },
  { bytes: 8, width: 222 },
];

function character(byte: string): string {
  const code = Number.parseInt(byte, 16);
  return code >= 0x20 && code < 0x7f ? String.fromCharCode(code) : "·";
}

/** The start of a crashing input, as a hex dump. */
export function HexView({ input: { hex, size, file } }: { input: NonNullable<Exhibits["input"]> }) {
  const [frame, width] = useWidth<HTMLDivElement>();
  const [isWhole, setWhole] = useState(false);
  const perRow = ROW_WIDTHS.find((row) => width >= row.width)?.bytes ?? 4;
  const bytes = hex.match(/../g) ?? [];
  const isLong = bytes.length > (ROWS_AT_FIRST + 1) * perRow;
  const shown = isLong && !isWhole ? ROWS_AT_FIRST * perRow : bytes.length;
  const offsets = Array.from({ length: Math.ceil(shown / perRow) }, (_, row) => row * perRow);
  const count = size === 0 ? "empty" : `${size.toLocaleString("en")} byte${size === 1 ? "" : "s"}`;
  const open = (
    <IconButton icon="go-to-file" label="Open the input" onClick={() => send({ type: "open", path: file })} />
  );
  return (
    <Exhibit title="Input" note={shown > 0 && shown < size ? `first ${shown} of ${count}` : count} actions={open}>
      <div ref={frame}>
        {shown > 0 && (
          <table class="hex" aria-label="The input: offset, bytes and text">
            <tbody>
              {offsets.map((offset) => {
                const row = bytes.slice(offset, offset + perRow);
                return (
                  <tr key={offset}>
                    <th scope="row">{offset.toString(16).padStart(2, "0")}</th>
                    <td class="bytes">{row.join(" ")}</td>
                    <td>{row.map(character).join("")}</td>
                  </tr>
                );
              })}
            </tbody>
          </table>
        )}
      </div>
      {isLong && (
        <button type="button" class="link more" aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
          {isWhole ? "Show fewer bytes" : "Show more bytes"}
        </button>
      )}
    </Exhibit>
  );
}
