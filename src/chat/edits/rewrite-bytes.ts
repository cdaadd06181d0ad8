import { diffArrays } from "diff";
import iconv from "iconv-lite";
import { UserError } from "../../protocol/errors";
import { decodeText, detectEncoding, type Encoding } from "../../workspace/text";

/** A line as it is stored. `stored` has a character for each one of the decoded line, and encodes to the same bytes. */
interface StoredLine {
  stored: string;
  end: string;
}

/** What `decodeText` leaves out: a mark, and the three letters that another tool once made of one. */
const BYTE_ORDER_MARK = /^\ufeff?(\u00ef\u00bb\u00bf)?/;

/** Windows-1252 leaves five bytes undefined, which only Latin-1 carries through a string unharmed. */
function losslessCodec(encoding: Encoding): Encoding | "latin1" {
  return encoding === "windows-1252" ? "latin1" : encoding;
}

function storedLines(content: string): StoredLine[] {
  const pieces = content.split(/(\r\n?|\n)/);
  return pieces.flatMap((stored, index) => (index % 2 ? [] : { stored, end: pieces[index + 1] ?? "" }));
}

function toStored(text: string, encoding: Encoding): string {
  if (encoding !== "windows-1252") return text;
  // Such a file may really be in GBK, Shift JIS or damaged UTF-8, so nothing is added that it could not hold.
  const alien = [...text].find(
    (each) => each === "\ufffd" || iconv.decode(iconv.encode(each, encoding), encoding) !== each,
  );
  if (alien)
    throw new UserError(`Nothing was changed: the file is not Unicode, and cannot hold "${alien}". Use ASCII.`);
  return iconv.encode(text, encoding).toString("latin1");
}

/** A changed line, with the start and the end that it shares with the old one taken from the stored bytes. */
function changeLine(old: string, stored: string, line: string, encoding: Encoding): string {
  const most = Math.min(old.length, line.length);
  let head = 0;
  while (head < most && old[head] === line[head]) head++;
  let tail = 0;
  while (head + tail < most && old.at(-1 - tail) === line.at(-1 - tail)) tail++;
  const middle = toStored(line.slice(head, line.length - tail), encoding);
  return stored.slice(0, head) + middle + stored.slice(stored.length - tail);
}

/**
 * The bytes of a text file whose decoded text is to become `text`. The encoding, the byte order mark and every line
 * that stays are kept as they are. A changed line keeps its line end, and a new one takes its neighbour's.
 */
export function rewriteBytes(bytes: Buffer, text: string): Buffer {
  const encoding = detectEncoding(bytes) ?? "utf-8";
  const codec = losslessCodec(encoding);
  const encode = (content: string) => iconv.encode(content, codec, { addBOM: false });
  const content = iconv.decode(bytes, codec, { stripBOM: false });
  if (!encode(content).equals(bytes)) {
    throw new UserError(`Nothing was changed: the file is damaged ${encoding}, and would not be saved as it is.`);
  }
  const mark = BYTE_ORDER_MARK.exec(content)?.[0] ?? "";
  const before = storedLines(content.slice(mark.length));
  const decoded = (decodeText(bytes) ?? "").split("\n");

  const after: StoredLine[] = [];
  let next = 0;
  /** The old lines that were just removed, whose places the added ones take. */
  let vacant: number[] = [];
  for (const { added, removed, value } of diffArrays(decoded, text.split("\n"))) {
    if (!added) {
      const places = value.map((_line, offset) => next + offset);
      next += value.length;
      vacant = removed ? places : [];
      if (!removed) for (const place of places) after.push(before[place] as StoredLine);
      continue;
    }
    for (const [offset, line] of value.entries()) {
      const place = vacant[offset] ?? -1;
      const { stored = "", end = "" } = before[place] ?? {};
      after.push({ stored: changeLine(decoded[place] ?? "", stored, line, encoding), end });
    }
  }

  let end = before[0]?.end || "\n";
  const lines = after.map((line, index) => {
    // An empty line's LF would join a lone CR before it into one line end.
    const joins = end === "\r" && line.stored === "" && line.end === "\n" && index > 0;
    end = (!joins && line.end) || end;
    return index < after.length - 1 ? line.stored + end : line.stored;
  });
  return encode(mark + lines.join(""));
}
