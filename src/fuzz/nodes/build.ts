import { type Job, present, stepKey } from "../job";
import type { FuzzState, Update } from "../state";

/** Compiles and links the harness. */
export async function build({ run, subject, harnessFile }: Job, state: FuzzState): Promise<Update> {
  const harness = present(state.harness, "a harness");
  const built = await run.stream.step(
    stepKey(state),
    "build",
    { file: run.workspace.relative(harnessFile.path) },
    () => subject.build(harness),
    (result) =>
      result.ok
        ? { success: true, summary: [`Built with ${result.sources.join(", ")}.`, ...result.notes].join("\n") }
        : { success: false, summary: result.reason, details: result.log },
  );
  return { built };
}
