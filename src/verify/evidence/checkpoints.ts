import { readIfPresent } from "../files/find";
import type { Job } from "../job";
import type { TestRun } from "../simulators/results";
import { parseTags, type Tag, tagsAt } from "../tags/tree";

type CheckpointList = { file: string; text: string; groups: Tag[]; paths: string[]; problems: string[] };

/** The checkpoints that {OUT}/checkpoints.md lists, and what is wrong with the list. */
export async function readCheckpointList(job: Job): Promise<CheckpointList> {
  const file = `${job.design.outDir}/checkpoints.md`;
  const text = (await readIfPresent(job.run.workspace, file)) ?? "";
  const tree = parseTags(text, { leaf: "CK" });
  const paths = tagsAt(tree, "CK").map((tag) => tag.path);
  const problems = tree.problems.map(({ line, message }) => `line ${line}: ${message}`);
  if (paths.length + problems.length === 0) {
    problems.push("It lists no checkpoint. Write <FG-NAME>, then <FC-NAME>, then <CK-NAME> tags.");
  }
  return { file, text, groups: tree.groups, paths, problems };
}

/** Each declared checkpoint, with the tests that hit it. */
export function testsByCheckpoint(run: TestRun): Map<string, string[]> {
  const hitBy = (path: string) => run.tests.filter((test) => (test.checkpoints[path] ?? 0) > 0).map((test) => test.id);
  return new Map(run.checkpoints.map((path) => [path, hitBy(path)]));
}
