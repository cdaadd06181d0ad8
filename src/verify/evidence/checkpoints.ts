import { readIfPresent } from "../files/find";
import type { Job } from "../job";
import type { TestRun } from "../simulators/results";
import { parseTags, tagsAt } from "../tags/tree";

/** The checkpoints that {OUT}/checkpoints.md lists, and what is wrong with the list. */
export async function readCheckpointList(job: Job): Promise<{ file: string; paths: string[]; problems: string[] }> {
  const file = `${job.design.outDir}/checkpoints.md`;
  const tree = parseTags((await readIfPresent(job.run.workspace, file)) ?? "", { leaf: "CK" });
  const paths = tagsAt(tree, "CK").map((tag) => tag.path);
  const problems = tree.problems.map(({ line, message }) => `line ${line}: ${message}`);
  if (paths.length + problems.length === 0) {
    problems.push("It lists no checkpoint. Write <FG-NAME>, then <FC-NAME>, then <CK-NAME> tags.");
  }
  return { file, paths, problems };
}

/** Each declared checkpoint, with the tests that hit it. */
export function testsByCheckpoint(run: TestRun): Map<string, string[]> {
  const hitBy = (path: string) => run.tests.filter((test) => (test.checkpoints[path] ?? 0) > 0).map((test) => test.id);
  return new Map(run.checkpoints.map((path) => [path, hitBy(path)]));
}
