import { readdir } from "node:fs/promises";
import { fuzzFindingPlaces } from "../fuzz/finding-places";
import {
  type LastResult,
  namesTest,
  type Overview,
  type Place,
  type RtlSuite,
  type ShownFinding,
  type ShownSurvivor,
  type SourcePlace,
} from "../protocol/overview";
import { isDismissed, readFindingState } from "../run/finding-state";
import { listFindings, type SavedFinding } from "../run/findings";
import { listResults } from "../run/results";
import { builtTop, findTests, testFolders } from "../verify/editor/find-tests";
import { verifyFindingPlaces } from "../verify/editor/finding-places";
import { readEvidence } from "../verify/evidence/stored-finding";
import { readWaivers } from "../verify/waivers/waiver-file";
import { waiverOfFinding, waiverOfSurvivor } from "../verify/waivers/waivers";
import { type Anchor, AnchoredFiles } from "../workspace/anchors";
import type { Workspace } from "../workspace/workspace";

type Results = Awaited<ReturnType<typeof listResults>>;

interface Reading {
  workspace: Workspace;
  files: AnchoredFiles;
}

/** Where a line has gone. Undefined if its file has. */
async function follow({ files }: Reading, at: SourcePlace | Anchor): Promise<Place | undefined> {
  const text = await files.text(at.file);
  if (!text) return undefined;
  const found = "around" in at ? text.findAgain(at) : at.line;
  const line = Math.min(Math.max(1, Math.floor(found)), text.lines.length);
  const code = (text.lines[line - 1] ?? "").trimEnd();
  return { file: at.file, line, columns: [code.length - code.trimStart().length, code.length] };
}

/** A file that does not parse waives nothing here. The next verification says what is wrong with it. */
async function waiversOf({ workspace }: Reading, out: string | undefined) {
  return out === undefined ? [] : readWaivers(workspace, out).catch(() => []);
}

async function showFinding(reading: Reading, saved: SavedFinding): Promise<ShownFinding> {
  const { workspace } = reading;
  const { mode, folder, finding } = saved;
  const { kind, verdict, message, reason, dir } = finding;
  const { savedAt, anchors, replay } = await readFindingState(workspace, folder);
  const now = (at: SourcePlace) =>
    follow(reading, anchors.find(({ file, line }) => file === at.file && line === at.line) ?? at);

  const evidence = mode === "verify" ? await readEvidence(workspace, folder).catch(() => undefined) : undefined;
  const related = [];
  // A test's line is looked up afresh, so no anchor from before applies to it.
  const places = evidence ? await verifyFindingPlaces(workspace, evidence) : await fuzzFindingPlaces(workspace, saved);
  for (const [index, { label, ...at }] of places.entries()) {
    const place = await (evidence && index === 0 ? follow(reading, at) : now(at));
    if (place) related.push({ ...place, label });
  }
  const isWaived = waiverOfFinding(await waiversOf(reading, evidence?.out), finding) !== undefined;
  return {
    ...{ mode, kind, verdict, message, reason, dir, related, function: finding.function },
    // With its file gone it is shown on its own record, where it can still be replayed or dismissed.
    place: (await now(finding)) ?? { file: `${dir}/finding.json`, line: 1, columns: [0, 1] },
    state: isDismissed(folder) ? "dismissed" : isWaived ? "waived" : replay?.status === "fixed" ? "fixed" : "open",
    at: replay?.at ?? savedAt,
    files: await readdir(folder).catch(() => []),
  };
}

async function showResults(reading: Reading, stored: Results): Promise<LastResult[]> {
  const results: LastResult[] = [];
  for (const { kind, mutation, verdicts: _, fuzz, ...result } of stored) {
    const place = await follow(reading, result.place);
    if (!place || kind === "tests") continue;
    const mutants = mutation && { killed: mutation.killed, total: mutation.total };
    results.push({ ...result, kind, place, mutants, fuzz });
  }
  return results;
}

/** Those of each module's latest mutation score, unless their line has changed since or the user has waived them. */
async function showSurvivors(reading: Reading, stored: Results): Promise<ShownSurvivor[]> {
  const latest = new Map(
    stored
      .filter(({ mutation }) => mutation)
      .reverse()
      .map((result) => [`${result.place.file}\0${result.name}`, result]),
  );
  const shown = new Map<string, ShownSurvivor>();
  for (const { mutation, out } of latest.values()) {
    const waivers = await waiversOf(reading, out);
    for (const survivor of mutation?.survivors ?? []) {
      const { file, change, changedOutputs } = survivor;
      const place = await follow(reading, survivor);
      if (!place || waiverOfSurvivor(waivers, survivor)) continue;
      if ((await reading.files.text(file))?.isUnchanged(place.line, survivor)) {
        shown.set(`${file}\0${survivor.id}`, { place, change, changedOutputs });
      }
    }
  }
  return [...shown.values()];
}

async function showSuites({ workspace }: Reading, stored: Results): Promise<RtlSuite[]> {
  const suites: RtlSuite[] = [];
  for (const out of new Set([...(await testFolders(workspace)), ...stored.flatMap((result) => result.out ?? [])])) {
    const top = await builtTop(workspace, out);
    if (top === undefined) continue;
    const own = stored.filter((result) => result.out === out);
    const known = own.flatMap((result) => result.verdicts ?? []);
    const tests = (await findTests(workspace, out)).map((test) => {
      const all = known.filter(({ id }) => namesTest(test.id, id));
      const at = Math.max(0, ...all.map((verdict) => verdict.at));
      return { ...test, at, verdicts: all.filter((verdict) => verdict.at === at) };
    });
    suites.push({ module: own[0]?.name ?? top, out, tests });
  }
  return suites;
}

/** Reads all that earlier runs left in a workspace. It runs nothing and writes nothing. */
export async function readOverview(workspace: Workspace): Promise<Overview> {
  const reading = { workspace, files: new AnchoredFiles(workspace) };
  const stored = await listResults(workspace);
  const findings = [];
  for (const saved of await listFindings(workspace)) findings.push(await showFinding(reading, saved));
  return {
    root: workspace.root,
    findings,
    results: await showResults(reading, stored),
    survivors: await showSurvivors(reading, stored),
    suites: await showSuites(reading, stored),
    sources: reading.files.names,
  };
}
