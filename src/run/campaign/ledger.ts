import { rm } from "node:fs/promises";
import path from "node:path";
import { z } from "zod";
import { findingSchema } from "../../protocol/findings";
import { partSchema } from "../../protocol/parts";
import { readStored, writeStored } from "../../workspace/stored-files";
import type { RunContext } from "../context";
import { CHECKPOINT_FILE } from "../saved-runs";
import { inTurn } from "../turns";

/** A finding, the position of the member that came upon it, and the Part that it showed. */
const sightingSchema = z.object({ row: z.number(), finding: findingSchema, card: partSchema });

/** A campaign's checkpoint: its plan, how far each member has come, and what they have found. */
export interface Ledger<Plan> {
  plan: Plan;
  sightings: z.infer<typeof sightingSchema>[];
  /** What the last member to fail threw, which is not stored. */
  lastError?: unknown;
  save(): Promise<void>;
  /** The campaign can then not be resumed. */
  discard(): Promise<void>;
}

/** The ledger that a resumed run left, or else a new one. */
export async function openLedger<Plan>(
  run: RunContext,
  planSchema: z.ZodType<Plan>,
  makePlan: () => Promise<Plan>,
): Promise<Ledger<Plan>> {
  const file = path.join(run.dir, CHECKPOINT_FILE);
  const format = { version: 1, schema: z.object({ plan: planSchema, sightings: z.array(sightingSchema) }) };
  const stored = run.resumed ? await readStored(file, format) : undefined;
  const { plan, sightings } = stored ?? { plan: await makePlan(), sightings: [] };
  const save = () => inTurn(file, () => writeStored(file, format, { plan, sightings }));
  await save();
  return { plan, sightings, save, discard: () => rm(file, { force: true }) };
}
