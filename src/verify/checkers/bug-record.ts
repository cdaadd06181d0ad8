import { z } from "zod";
import { defineChecker, pass, refuse } from "./checker";

/** Every record in bugs.md quotes the specification and cites tests that fail again on a fresh run. */
export const bugRecordChecker = defineChecker({
  name: "BugRecordChecker",
  args: z.strictObject({}),
  async check(_, { evidence }) {
    const { file, bugs, problems } = await evidence.bugs();
    if (problems.length > 0) return refuse(`Mend the records in ${file}:`, problems, [file]);
    return pass(bugs.length === 0 ? "No bug is recorded." : `Bugs that fail again on a fresh run: ${bugs.length}.`);
  },
});
