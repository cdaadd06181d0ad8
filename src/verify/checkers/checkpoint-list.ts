import { z } from "zod";
import { readCheckpointList } from "../evidence/checkpoints";
import { defineChecker, pass, refuse } from "./checker";

/** checkpoints.md is a well-formed tree of FG, FC and CK tags. */
export const checkpointListChecker = defineChecker({
  name: "CheckpointListChecker",
  args: z.strictObject({}),
  async check(_, { job }) {
    const { file, paths, problems } = await readCheckpointList(job);
    if (problems.length > 0) return refuse(`Mend the tags in ${file}:`, problems, [file]);
    return pass(`${file} lists ${paths.length} checkpoints.`);
  },
});
