import { z } from "zod";
import { fill } from "../stages/placeholders";
import { defineChecker } from "./checker";

/** Has the user approve the stage. The graph asks, once every automatic checker has passed. */
export const humanChecker = defineChecker({
  name: "HumanChecker",
  args: z.strictObject({ message: z.string().optional() }),
  async check({ message }, { job, stage }) {
    return {
      passed: true,
      message: "Complete will ask the user to approve this stage.",
      question: message === undefined ? `Approve the stage "${stage.desc}"?` : fill(message, job.flow.variables),
    };
  },
});
