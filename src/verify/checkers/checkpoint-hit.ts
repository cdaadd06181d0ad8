import { z } from "zod";
import { testsByCheckpoint } from "../evidence/checkpoints";
import { parentPath } from "../tags/tree";
import { defineChecker, pass, refuse } from "./checker";
import { checkCoverageModel } from "./coverage-model";

/** Each checkpoint, or at least one of each function, was really reached in a simulation. */
export const checkpointHitChecker = defineChecker({
  name: "CheckpointHitChecker",
  args: z.strictObject({ each: z.enum(["checkpoint", "function"]).default("checkpoint") }),
  async check({ each }, gate) {
    const model = await checkCoverageModel(gate);
    if (!model.passed) return model;

    const hits = [...testsByCheckpoint(await gate.evidence.allTests())];
    const reached = hits.filter(([, tests]) => tests.length > 0).map(([path]) => path);
    const unit = each === "function" ? parentPath : (path: string) => path;
    const reachedUnits = new Set(reached.map(unit));
    const missed = hits.map(([path]) => path).filter((path) => !reachedUnits.has(unit(path)));
    if (missed.length === 0) return pass(`The tests hit ${reached.length} of ${hits.length} checkpoints.`);

    const goal = each === "function" ? "one checkpoint of each function below" : "each checkpoint below";
    return refuse(
      `Add a test that reaches ${goal}, or mend its condition in coverage_model.py. A failing test stops at its ` +
        "failure and hits nothing after it. If legal inputs cannot reach a checkpoint, remove it from both " +
        "checkpoints.md and coverage_model.py; the report will say that they were changed.",
      missed,
    );
  },
});
