// The data behind the sidebar's pictures. It is stored with the session, so whoever makes it keeps it small.
import { z } from "zod";

/** A moment of fuzzing. Edges are the fuzzer's own measure, and compare only within one `build`. */
const sampleSchema = z.object({
  seconds: z.number(),
  inputs: z.number(),
  edges: z.number().optional(),
  build: z.number().optional(),
});
export type Sample = z.infer<typeof sampleSchema>;

export const chartSchema = z.object({
  samples: z.array(sampleSchema),
  /** Of the reachable lines, as measured after the latest round. */
  percent: z.number().optional(),
});
export type Chart = z.infer<typeof chartSchema>;

/** The nodes around a supervisor. Each one's status is that of the todo item with its id. */
export const graphSchema = z.object({
  nodes: z.array(z.object({ id: z.string(), label: z.string(), visits: z.number() })),
});

/** What the gate of the todo item `id` said last. */
const stageVerdictSchema = z.object({ id: z.string(), passed: z.boolean(), text: z.string() });
export type StageVerdict = z.infer<typeof stageVerdictSchema>;

export const stagesSchema = z.object({ title: z.string(), verdicts: z.array(stageVerdictSchema) });

/** Each value is decimal, hexadecimal, `x` or `z`, and holds until the next change. */
const waveSignalSchema = z.object({
  name: z.string(),
  width: z.number(),
  changes: z.array(z.object({ timeNs: z.number(), value: z.string() })),
});
export type WaveSignal = z.infer<typeof waveSignalSchema>;

/** The ports in the cycles up to a failure, which is at `endNs`. The test judged the values just before it. */
const waveformSchema = z.object({
  startNs: z.number(),
  endNs: z.number(),
  periodNs: z.number(),
  /** The signal that had the wrong value. */
  failing: z.string().optional(),
  signals: z.array(waveSignalSchema),
});
export type Waveform = z.infer<typeof waveformSchema>;

const placeSchema = z.object({ file: z.string(), line: z.number(), function: z.string().optional() });
export type Place = z.infer<typeof placeSchema>;

/** What a finding's card shows of its evidence. Each `file` is relative to the workspace, and holds the whole. */
export const exhibitsSchema = z.object({
  /** The frames in the user's code, innermost first. */
  stack: z.object({ frames: z.array(placeSchema), file: z.string() }).optional(),
  /** `hex` is the start of an input of `size` bytes. */
  input: z.object({ hex: z.string(), size: z.number(), file: z.string() }).optional(),
  /** Other lines that may be to blame. */
  suspects: z.array(placeSchema).optional(),
  mismatch: z.object({ signal: z.string(), expected: z.string(), actual: z.string() }).optional(),
  /** `omitted` counts the signals that did not fit. */
  waveform: waveformSchema.extend({ file: z.string(), omitted: z.number() }).optional(),
});
export type Exhibits = z.infer<typeof exhibitsSchema>;
