import { closeSync, mkdirSync, openSync, writeSync } from "node:fs";
import { open, readFile } from "node:fs/promises";
import path from "node:path";
import { z } from "zod";
import { messageOf, UserError } from "../protocol/errors";
import { eventBodySchema } from "../protocol/events";
import { parseJson } from "../protocol/json";
import { modelMessageSchema } from "../protocol/transcript";
import { knownSecrets, redact, redactedJson } from "./secrets";

const FORMAT = "faultline-session";
const VERSION = 1;
const FLUSH_MS = 250;
const HEADER_BYTES = 16_384;
const HEADER_START = `{"format":"${FORMAT}","version":${VERSION},`;
/** A reply that stops inside what may be a key is held back this many times, to be struck out whole. */
const MAX_HOLDS = 2;

const versionSchema = z.object({ format: z.literal(FORMAT), version: z.number() });
const headerSchema = z.object({
  id: z.string(),
  title: z.string(),
  project: z.object({ name: z.string(), root: z.string() }),
  createdAt: z.number(),
});
export type SessionHeader = z.infer<typeof headerSchema>;

const recordSchema = z.union([
  // Deltas in a row are stored as one. `absorbed` counts the others, so that events keep their numbers.
  z.object({ type: z.literal("delta"), partId: z.string(), text: z.string(), absorbed: z.number().optional() }),
  eventBodySchema,
  // Adds to what the model is sent, or with `replace` starts it afresh after a compaction.
  z.object({ type: z.literal("transcript"), messages: z.array(modelMessageSchema), replace: z.boolean() }),
]);
export type SessionRecord = z.infer<typeof recordSchema>;

function parseHeader(file: string, line: string): SessionHeader {
  const value = parseJson(line);
  if ((versionSchema.safeParse(value).data?.version ?? VERSION) > VERSION) {
    throw new UserError(`${file} was written by a newer Faultline. Update Faultline to open it.`);
  }
  const header = headerSchema.safeParse(value);
  if (header.success) return header.data;
  if (!HEADER_START.startsWith(line.slice(0, HEADER_START.length))) {
    throw new UserError(`${file} has lost its first line and cannot be opened. Start a new chat.`);
  }
  // It was cut inside its header, and belongs to no project.
  return { id: path.basename(file, ".jsonl"), title: "Untitled", project: { name: "", root: "" }, createdAt: 0 };
}

function endsInsideKey(record: SessionRecord | undefined): boolean {
  const lastWord = record?.type === "delta" ? /[\w-]+$/.exec(record.text.slice(-256))?.[0] : undefined;
  return lastWord !== undefined && knownSecrets().some((secret) => secret.startsWith(lastWord));
}

export async function readHeader(file: string): Promise<SessionHeader> {
  const handle = await open(file);
  try {
    const { buffer, bytesRead } = await handle.read({ buffer: Buffer.alloc(HEADER_BYTES) });
    return parseHeader(file, buffer.toString("utf8", 0, bytesRead).split("\n", 1)[0] ?? "");
  } finally {
    await handle.close();
  }
}

/** One session on disk: a header line, then one JSON record a line. Nothing written is ever changed, and no key is written. */
export class SessionLog {
  private pending: SessionRecord[] = [];
  private timer: NodeJS.Timeout | undefined;
  /** What a failed write left over. It goes first next time, so that nothing is lost or stored twice. */
  private unwritten = Buffer.alloc(0);

  /** `lead` goes before the next records: the header of a new file, or the line end that a cut one lacks. */
  private constructor(
    private readonly file: string,
    private lead: string,
  ) {}

  /** The file appears with the first record, so a session that is never used leaves nothing behind. */
  static create(file: string, header: SessionHeader): SessionLog {
    // Nothing is struck out of the project's path, by which the session is found.
    const first = { format: FORMAT, version: VERSION, ...header, title: redact(header.title) };
    return new SessionLog(file, `${JSON.stringify(first)}\n`);
  }

  /** Passes over a line that was cut short, and keeps all the others. */
  static async read(file: string): Promise<{ log: SessionLog; header: SessionHeader; records: SessionRecord[] }> {
    const text = await readFile(file, "utf8");
    const [first = "", ...lines] = text.split("\n");
    return {
      log: new SessionLog(file, text.endsWith("\n") ? "" : "\n"),
      header: parseHeader(file, first),
      records: lines.flatMap((line) => recordSchema.safeParse(parseJson(line)).data ?? []),
    };
  }

  append(record: SessionRecord): void {
    const last = this.pending.at(-1);
    if (record.type === "delta" && last?.type === "delta" && last.partId === record.partId) {
      const absorbed = ("absorbed" in last ? (last.absorbed ?? 0) : 0) + 1;
      this.pending[this.pending.length - 1] = { ...last, text: last.text + record.text, absorbed };
    } else {
      this.pending.push(record);
    }
    this.timer ??= this.flushLater(0);
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.pending.length > 0) {
      const lines = this.pending.map((record) => `${redactedJson(record)}\n`).join("");
      this.unwritten = Buffer.concat([this.unwritten, Buffer.from(this.lead + lines)]);
      this.lead = "";
      this.pending = [];
    }
    try {
      if (this.unwritten.length > 0) this.write();
    } catch (error) {
      throw new UserError(
        `The session could not be saved (${messageOf(error)}). Free some space, or set FAULTLINE_HOME to a folder that you can write to.`,
      );
    }
  }

  private write(): void {
    mkdirSync(path.dirname(this.file), { recursive: true, mode: 0o700 });
    const descriptor = openSync(this.file, "a", 0o600);
    try {
      while (this.unwritten.length > 0) this.unwritten = this.unwritten.subarray(writeSync(descriptor, this.unwritten));
    } finally {
      closeSync(descriptor);
    }
  }

  private flushLater(holds: number): NodeJS.Timeout {
    return setTimeout(() => {
      try {
        if (holds < MAX_HOLDS && endsInsideKey(this.pending.at(-1))) this.timer = this.flushLater(holds + 1);
        else this.flush();
      } catch {
        // The records are kept, and the flush at the end of the run reports the failure.
      }
    }, FLUSH_MS);
  }
}
