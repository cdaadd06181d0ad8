import { appendFileSync, mkdirSync } from "node:fs";
import { open, readFile } from "node:fs/promises";
import path from "node:path";
import { z } from "zod";
import { messageOf, UserError } from "../protocol/errors";
import { eventBodySchema } from "../protocol/events";
import { modelMessageSchema } from "../protocol/transcript";

const FORMAT = "faultline-session";
const VERSION = 1;
const FLUSH_MS = 250;
const HEADER_BYTES = 16_384;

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

function parseLine(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

function parseHeader(file: string, line: string): SessionHeader {
  const value = parseLine(line);
  if ((versionSchema.safeParse(value).data?.version ?? VERSION) > VERSION) {
    throw new UserError(`${file} was written by a newer Faultline. Update Faultline to open it.`);
  }
  const header = headerSchema.safeParse(value);
  if (!header.success) throw new UserError(`${file} has lost its first line and cannot be opened. Start a new chat.`);
  return header.data;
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

/** One session on disk: a header line, then one JSON record a line. Nothing written is ever changed. */
export class SessionLog {
  private pending: SessionRecord[] = [];
  private timer: NodeJS.Timeout | undefined;

  /** `lead` goes before the next records: the header of a new file, or the line end that a cut one lacks. */
  private constructor(
    private readonly file: string,
    private lead: string,
  ) {}

  /** The file appears with the first record, so a session that is never used leaves nothing behind. */
  static create(file: string, header: SessionHeader): SessionLog {
    return new SessionLog(file, `${JSON.stringify({ format: FORMAT, version: VERSION, ...header })}\n`);
  }

  /** Passes over a line that was cut short, and keeps all the others. */
  static async read(file: string): Promise<{ log: SessionLog; header: SessionHeader; records: SessionRecord[] }> {
    const text = await readFile(file, "utf8");
    const [first = "", ...lines] = text.split("\n");
    return {
      log: new SessionLog(file, text.endsWith("\n") ? "" : "\n"),
      header: parseHeader(file, first),
      records: lines.flatMap((line) => recordSchema.safeParse(parseLine(line)).data ?? []),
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
    this.timer ??= setTimeout(() => {
      try {
        this.flush();
      } catch {
        // The records stay pending, and the flush at the end of the run reports the failure.
      }
    }, FLUSH_MS);
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.pending.length === 0) return;
    const lines = this.pending.map((record) => `${JSON.stringify(record)}\n`).join("");
    try {
      mkdirSync(path.dirname(this.file), { recursive: true, mode: 0o700 });
      appendFileSync(this.file, this.lead + lines, { mode: 0o600 });
    } catch (error) {
      // The write may have stopped inside a line.
      this.lead ||= "\n";
      throw new UserError(
        `The session could not be saved (${messageOf(error)}). Free some space, or set FAULTLINE_HOME to a folder that you can write to.`,
      );
    }
    this.lead = "";
    this.pending = [];
  }
}
