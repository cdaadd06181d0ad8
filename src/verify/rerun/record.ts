import { z } from "zod";
import { readStored, writeStored } from "../../workspace/stored-files";
import type { Workspace } from "../../workspace/workspace";

/** In {OUT}, so that it is committed with the tests. An agent may write no file whose name starts with a dot. */
export const RECORD_NAME = ".signoff.json";

const hashes = z.record(z.string(), z.string());

const stageSchema = z.object({
  /** A hash of what the stage asks for. */
  definition: z.string(),
  /** The key in `specifications` of what it was written against, if it rests on the specification. */
  specification: z.string().optional(),
  /** The other files that it rests on, its outputs as the agent left them, and the RTL that it last passed on. */
  restsOn: hashes,
  outputs: hashes,
  rtl: hashes,
});
export type ClosedStage = z.infer<typeof stageSchema>;

const schema = z.object({
  /** The file, filelist or folder that the user named. */
  source: z.string(),
  stages: z.record(z.string(), stageSchema),
  specifications: z.record(z.string(), z.array(z.string())),
  /** For the report of each scope, the design and specification that it is about. */
  reports: z.object({ functional: hashes.optional(), structural: hashes.optional() }),
  /** The ids that can be waived. */
  survivors: z.array(z.string()),
  /** By the bug's name, the line that its record blames and hashes of the code there. */
  locations: z
    .record(z.string(), z.object({ file: z.string(), line: z.number(), around: z.array(z.string()) }))
    .default({}),
});
type Contents = z.infer<typeof schema>;

const FORMAT = { version: 1, schema };

/** What earlier runs did in one folder. It spares the agent work and never a gate: no result is taken from it. */
export class RunRecord {
  source = "";
  stages: Contents["stages"] = {};
  specifications: Contents["specifications"] = {};
  reports: Contents["reports"] = {};
  survivors: string[] = [];
  locations: Contents["locations"] = {};

  private constructor(private readonly file: string) {}

  static async open(workspace: Workspace, outDir: string): Promise<RunRecord> {
    const file = workspace.absolute(`${outDir}/${RECORD_NAME}`);
    return Object.assign(new RunRecord(file), await readStored(file, FORMAT));
  }

  save(): Promise<void> {
    const { source, stages, reports, survivors, locations } = this;
    const used = new Set(Object.values(stages).map((stage) => stage.specification));
    const specifications = Object.fromEntries(Object.entries(this.specifications).filter(([key]) => used.has(key)));
    return writeStored(this.file, FORMAT, { source, stages, specifications, reports, survivors, locations });
  }
}
