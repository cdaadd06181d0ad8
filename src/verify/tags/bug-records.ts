import type { SourceLine } from "../design/design";
import { parentPath, parseTags, type Tag, type TagProblem, tagsAt } from "./tree";

/** A claim that the design is wrong, as bugs.md states it. Nothing in it has been checked against the design yet. */
export type BugRecord = {
  name: string;
  /** The author's confidence, from 0 to 100, that the specification forbids the behaviour. */
  confidence: number;
  /** Where the record starts in bugs.md. */
  line: number;
  checkpoint: string;
  summary: string;
  /** The statement of the specification that is broken; absent for `Spec: none`. */
  quote?: string;
  location: SourceLine;
  cause: string;
  tests: string[];
  /** Its tests have passed since, so it explains no failure. */
  closed?: true;
};

const FIELDS = ["Summary", "Spec", "Location", "Cause"] as const;
const FIELD_LINE = /^[\s>*+-]*(summary|spec|location|cause|status)[\s*]*:\**\s*(.*)$/i;

const CLOSED = "- Status: closed. Its tests passed in a later run.";

/** Reads the `<BG-name-confidence>` records of a bugs.md. A record with a problem is left out. */
export function parseBugRecords(markdown: string): { records: BugRecord[]; problems: TagProblem[] } {
  const tree = parseTags(markdown, { leaf: "TC", reopen: ["FG", "FC", "CK"] });
  const problems = [...tree.problems];
  const records: BugRecord[] = [];
  for (const tag of tagsAt(tree, "BG")) {
    const record = readRecord(tag);
    const twin = typeof record === "object" && records.find((other) => other.name === record.name);
    if (typeof record === "string") {
      problems.push({ line: tag.line, message: `<BG-${tag.name}> ${record}` });
    } else if (twin) {
      problems.push({ line: tag.line, message: `<BG-${tag.name}> is a duplicate of the bug on line ${twin.line}.` });
    } else if (record.tests.length > 0) {
      records.push(record);
    }
  }
  return { records, problems };
}

/** A bugs.md in which exactly these records are marked closed. */
export function withClosed(markdown: string, closed: BugRecord[]): string {
  const starts = closed.map(({ line }) => line);
  return markdown
    .split("\n")
    .flatMap((text, index) => {
      if (FIELD_LINE.exec(text)?.[1]?.toLowerCase() === "status") return [];
      return starts.includes(index + 1) ? [text, CLOSED] : [text];
    })
    .join("\n");
}

/** A bugs.md in which this record blames another line of the same file. */
export function withLocation(markdown: string, record: BugRecord, line: number): string {
  const lines = markdown.split("\n");
  const at = lines.findIndex(
    (text, index) => index >= record.line && FIELD_LINE.exec(text)?.[1]?.toLowerCase() === "location",
  );
  const shift = (digits: string) => String(Number(digits) + line - record.location.line);
  const moved = lines[at]?.replace(/:\d+(-\d+)?/, (numbers) => numbers.replace(/\d+/g, shift));
  return moved === undefined ? markdown : lines.with(at, moved).join("\n");
}

/** The record, or what is wrong with it. */
function readRecord(tag: Tag): BugRecord | string {
  const [, name, confidence] = /^(.+)-(100|\d{1,2})$/.exec(tag.name) ?? [];
  if (name === undefined) return "must end in a confidence from 0 to 100, as in <BG-lost-word-90>.";

  const fields = readFields([tag.text, ...tag.children.map((test) => test.text)].join("\n\n"));
  const missing = FIELDS.filter((field) => !fields.get(field.toLowerCase()));
  if (missing.length > 0)
    return `needs these lines after it: ${missing.map((field) => `"- ${field}: ..."`).join(", ")}.`;

  const [, file, line] = /^`?(.+?)`?:(\d+)/.exec(fields.get("location") ?? "") ?? [];
  if (file === undefined) return "needs a Location of the form path/to/file.sv:LINE.";

  const spec = fields.get("spec") ?? "";
  const quote = /["“](.+)["”]/.exec(spec)?.[1] ?? spec;
  return {
    name,
    confidence: Number(confidence),
    line: tag.line,
    checkpoint: parentPath(tag.path),
    summary: fields.get("summary") ?? "",
    ...(/^none\.?$/i.test(quote) ? {} : { quote }),
    location: { file, line: Number(line) },
    cause: fields.get("cause") ?? "",
    tests: tag.children.map((test) => test.name),
    ...(/^closed/i.test(fields.get("status") ?? "") && { closed: true }),
  };
}

/** `- Name: value` lines by lower-case name. A value runs on until a blank line, a heading or the next item. */
function readFields(text: string): Map<string, string> {
  const fields = new Map<string, string>();
  let current: string | undefined;
  for (const line of text.split(/\r?\n/)) {
    const [, name, value = ""] = FIELD_LINE.exec(line) ?? [];
    if (name !== undefined) {
      current = name.toLowerCase();
      fields.set(current, value.trim());
    } else if (/^\s*($|#|[*+-](\s|$))/.test(line)) {
      current = undefined;
    } else if (current !== undefined) {
      fields.set(current, `${fields.get(current)} ${line.trim()}`.trim());
    }
  }
  return fields;
}
