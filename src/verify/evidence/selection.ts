import { posix } from "node:path";
import { namesTest } from "../../protocol/overview";
import { isFile } from "../files/find";
import type { Job } from "../job";
import type { TestRun } from "../simulators/results";
import { runTests } from "../simulators/run-tests";

/** A file or test id relative to {OUT}, also where it was written relative to the workspace. */
export function withinOut(name: string, { run: { workspace }, design: { outDir } }: Job): string {
  const file = name.replace(/::.*/, "");
  const fromWorkspace =
    `${name}/`.startsWith(`${outDir}/`) || (isFile(workspace, file) && !isFile(workspace, `${outDir}/${file}`));
  return fromWorkspace ? posix.relative(outDir, workspace.relative(file)) + name.slice(file.length) : name;
}

/** Runs the tests with these names, as people and models write them. */
export async function runNamedTests(
  job: Pick<Job, "run" | "design">,
  names: string[],
  seed: number | undefined,
): Promise<TestRun> {
  const exact = await runTests(job.run, job.design, { tests: names, seed });
  if (exact.tests.length > 0 || !names.some((name) => name.includes("::"))) return exact;

  // pytest knows a parametrised cocotb test only by the names of its variants.
  const files = [...new Set(names.map((name) => name.replace(/::.*/, "")))];
  const whole = await runTests(job.run, job.design, { tests: files, seed });
  const unknown = names.filter((name) => !whole.tests.some(({ id }) => namesTest(name, id)));
  const known = whole.tests.map(({ id }) => id).join(", ") || "none";
  const errors = unknown.map((name) => `There is no test ${name}. The tests there are: ${known}.`);
  return {
    ...whole,
    tests: whole.tests.filter(({ id }) => names.some((name) => namesTest(name, id))),
    errors: whole.errors.length > 0 ? whole.errors : errors,
  };
}
