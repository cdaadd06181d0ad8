import { posix } from "node:path";
import type { Related, SourcePlace } from "../../protocol/overview";
import { namesTest } from "../../protocol/overview";
import { readText } from "../../workspace/text";
import type { Workspace } from "../../workspace/workspace";
import type { StoredEvidence } from "../evidence/stored-finding";
import { testsIn } from "./find-tests";

/** The test that shows a finding, and the other lines under suspicion. */
export async function verifyFindingPlaces(
  workspace: Workspace,
  { out, test, seed, signal, expected, actual, timeNs, suspects }: StoredEvidence,
): Promise<Related<SourcePlace>[]> {
  const [name = ""] = test.split("::");
  const file = posix.join(out, name);
  const source = await readText(workspace.absolute(file)).catch(() => "");
  const line = testsIn(source).find((each) => namesTest(`${name}::${each.name}`, test))?.line ?? 1;
  const when = timeNs === undefined ? "" : ` at ${timeNs} ns`;
  const mismatch = signal === undefined ? "" : `: ${signal} is ${actual}, not ${expected}`;
  return [
    { file, line, label: `${test.slice(name.length + 2)} fails${when} with seed ${seed}${mismatch}` },
    ...suspects.slice(1).map((suspect) => ({ ...suspect, label: "also under suspicion" })),
  ];
}
