const ROW_BYTES = 16;
export const MOST_DUMPED_BYTES = 64 * 1024;

function row(bytes: Uint8Array, offset: number): string {
  const own = [...bytes.subarray(offset, offset + ROW_BYTES)];
  const hex = own.map((byte, index) => `${index === ROW_BYTES / 2 ? " " : ""}${byte.toString(16).padStart(2, "0")}`);
  const text = own.map((byte) => (byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte) : "."));
  return `${offset.toString(16).padStart(8, "0")}  ${hex.join(" ").padEnd(3 * ROW_BYTES)}  |${text.join("")}|`;
}

/** As `hexdump -C` prints it, under a line that gives the size. */
export function hexDump(bytes: Uint8Array): string {
  const shown = Math.min(bytes.length, MOST_DUMPED_BYTES);
  const size = `${bytes.length} byte${bytes.length === 1 ? "" : "s"}`;
  const rows = Array.from({ length: Math.ceil(shown / ROW_BYTES) }, (_, index) => row(bytes, index * ROW_BYTES));
  return [shown < bytes.length ? `The first ${shown} of ${size}` : size, "", ...rows, ""].join("\n");
}
