import { z } from "zod";
import { readCheckpointList } from "../evidence/checkpoints";
import { statementIdsIn, statementsOf } from "../statements";
import { defineChecker, pass, refuse } from "./checker";

/** checkpoints.md is a well-formed tree of FG, FC and CK tags. */
export const checkpointListChecker = defineChecker({
  name: "CheckpointListChecker",
  args: z.strictObject({}),
  async check(_, { job }) {
    const { file, text, paths, problems } = await readCheckpointList(job);
    if (problems.length > 0) return refuse(`Mend the tags in ${file}:`, problems, [file]);
    const statements = statementsOf(job.specification);
    const unknown = [...new Set(statementIdsIn(text))].filter((id) => !statements.some((each) => each.id === id));
    if (unknown.length > 0) {
      const advice = `${file} cites statements that the specification does not have. Cite the present ones, or remove:`;
      return refuse(advice, unknown, [file]);
    }
    return pass(`${file} lists ${paths.length} checkpoints.`);
  },
});
