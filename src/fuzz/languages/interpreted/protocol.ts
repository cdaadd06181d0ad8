/**
 * What Faultline and a language's driver say to each other. A driver is a program in that language which loads a harness
 * and feeds it. Its last argument is the path of a `Job` in JSON. It answers in lines of `MARK` and an event in JSON, on
 * either stream, and keeps the target's own output off both. It reports every exception, and judges none.
 */
import { z } from "zod";

const MARK = "@faultline ";

/** What is asked of a driver. Paths are absolute. */
export type Task =
  /**
   * Fuzzes under these flags of libFuzzer's, and prints and saves what libFuzzer does. It goes on past an exception, and
   * sends `thrown` for the first of each class from each stack top. `milliseconds` is its time, which the flags round up.
   */
  | { mode: "fuzz"; flags: string[]; milliseconds: number }
  /** Runs each file, giving it `seconds`, and sends `ran` for each. */
  | { mode: "run"; inputs: string[]; seconds: number }
  /**
   * Runs each file likewise, but starts none after `milliseconds`. Then it sends `function` for each that the target can
   * reach, and `covered`.
   */
  | { mode: "cover"; inputs: string[]; seconds: number; milliseconds: number };

/** `harness` is a copy, with the support files beside it. */
export type Job = Task & { harness: string };

const frame = z.object({ file: z.string(), line: z.number(), function: z.string() });

const thrown = z.object({
  /** The exception's class, or `timeout`, `stack-overflow`, `out-of-memory`, `exit` or `crash`. */
  kind: z.string(),
  /** The names of its class and of that one's bases. */
  classes: z.array(z.string()),
  message: z.string(),
  /** Innermost first, with absolute paths and original lines, and without the driver's own frames. */
  stack: z.array(frame),
  /** What the innermost frame was doing: a statement that throws, an assertion, or any other operation. */
  origin: z.enum(["throw", "assert", "operation"]),
  /** As the language prints it. */
  report: z.string(),
  /** Of a timeout: the call computed for little of its time, and something may yet have woken it. */
  isWaiting: z.boolean().optional(),
  /** What the language's own `Script` needs to know beside. */
  facts: z.record(z.string(), z.unknown()).optional(),
});
export type Thrown = z.infer<typeof thrown>;

const measured = frame.extend({
  endLine: z.number(),
  /** Each line that has code, with how often it ran. */
  lines: z.array(z.tuple([z.number(), z.number()])),
  branches: z.array(z.object({ line: z.number(), taken: z.boolean() })),
});

const event = z.discriminatedUnion("event", [
  /** The first event of every job: the harness has loaded, or has not. */
  z.object({ event: z.literal("loaded"), thrown: thrown.optional() }),
  /** `input` is in base64. `executions` counts the inputs so far. */
  z.object({ event: z.literal("thrown"), thrown, input: z.string(), executions: z.number().optional() }),
  z.object({ event: z.literal("ran"), thrown: thrown.optional() }),
  measured.extend({ event: z.literal("function") }),
  z.object({ event: z.literal("covered"), targetRuns: z.number() }),
]);
export type DriverEvent = z.infer<typeof event>;

/** The event in a line of a driver's output, if it holds one. */
export function eventIn(line: string): DriverEvent | undefined {
  const start = line.indexOf(MARK);
  if (start < 0) return undefined;
  try {
    return event.parse(JSON.parse(line.slice(start + MARK.length)));
  } catch {
    return undefined;
  }
}
