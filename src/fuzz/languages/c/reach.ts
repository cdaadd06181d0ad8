import { randomUUID } from "node:crypto";
import path from "node:path";
import type { Crash, Harness, Reachability, Reproduction, Site } from "../language";
import type { Caller } from "./callers";
import { BuildError } from "./compile";
import type { CFunction } from "./declarations";
import { parseFile } from "./facts";
import { tailOf } from "./harness";
import { type Fuzzer, fuzz, replay } from "./libfuzzer";
import { minimise } from "./minimise";
import { withNullGuard } from "./null-guard";
import { passesCommandLine, passesWhatItRead } from "./outside-input";
import { isUserCode } from "./project";
import { findExtents } from "./roles";
import { writeSeeds } from "./seeds";
import { isSelfContained } from "./surroundings";
import { openFunction, type TargetFunction } from "./target-function";
import { blame, examine, findDoubt } from "./verdict";

const MOST_PUBLIC_CALLERS = 3;
const MOST_FUNCTIONS_CLIMBED = 25;
const SECONDS_PER_CALLER = 3;

type Named = Omit<Site, "line">;

function builtOrNot(entry: TargetFunction, harness: Harness): Promise<Fuzzer | undefined> {
  return entry.fuzzer(harness).catch((error: unknown) => {
    if (error instanceof BuildError) return undefined;
    throw error;
  });
}

/** Fuzzes a function briefly under its harness by rule, starting from the crashing input, for the same crash. */
async function reproduceThrough(
  entry: TargetFunction,
  crash: Crash,
  payload: Buffer,
): Promise<Reachability | undefined> {
  const { project, facts, site } = entry;
  const harness = entry.harness([]);
  const draft = entry.draftOf(harness);
  if (!facts || !draft) return undefined;
  const fuzzer = await builtOrNot(entry, harness);
  if (!fuzzer) return undefined;

  const corpus = path.join(project.run.dir, `corpus-${randomUUID()}`);
  await writeSeeds(corpus, [payload, Buffer.from(crash.input, "base64")], tailOf(draft).total);
  await writeSeeds(corpus, [Buffer.from(crash.input, "base64")], 0);
  const known: string[] = [];
  const deadline = Date.now() + SECONDS_PER_CALLER * 1000;
  while (Date.now() < deadline) {
    const found = (
      await fuzz(fuzzer, { corpus, seconds: (deadline - Date.now()) / 1000, jobs: 1, seed: known.length, known })
    ).crash;
    if (!found) break;
    known.push(found.signature);
    const again = found.signature === crash.signature ? await minimise(fuzzer, found) : undefined;
    if (!again || blame(project, site.function, { harness, crash: again }).fault === "harness") continue;
    const doubt = await findDoubt(fuzzer, facts, draft, again);
    if (doubt) return { feasible: false, reason: doubt };
    const reason = `It replays in a fresh process through the public function ${site.function}, called as its declaration asks.`;
    return { feasible: true, reason, reproduction: { harness, crash: again } };
  }
  return undefined;
}

/** Climbs from some functions to the nearest ones that must cope with any input. */
async function* publicEntries({ project }: TargetFunction, start: readonly Named[]): AsyncGenerator<TargetFunction> {
  const { workspace } = project.run;
  const parsedFiles = new Map<string, Awaited<ReturnType<typeof parseFile>>>();
  const queue = new Map(start.map((named) => [`${workspace.relative(named.file)}:${named.function}`, named]));
  let [climbed, found] = [0, 0];
  for (const named of queue.values()) {
    if (climbed++ >= MOST_FUNCTIONS_CLIMBED || found >= MOST_PUBLIC_CALLERS) return;
    const file = workspace.absolute(named.file);
    if (!isUserCode(project, file) || !project.files.includes(file)) continue;
    const parsed = parsedFiles.get(file) ?? (await parseFile(project, file));
    parsedFiles.set(file, parsed);
    const entry = await openFunction(
      project,
      { file: workspace.relative(file), line: 1, function: named.function },
      parsed,
    );
    const { facts } = entry;
    if (facts && !facts.shielded && !facts.fn.isStatic) {
      found++;
      yield entry;
    } else {
      for (const caller of facts?.callers ?? [])
        queue.set(`${workspace.relative(caller.file)}:${caller.function}`, caller);
    }
  }
}

async function survivesNullGuard(
  subject: TargetFunction,
  fn: CFunction,
  { harness, crash }: Reproduction,
): Promise<boolean> {
  const guarded = withNullGuard(harness, fn);
  const fuzzer = guarded && (await builtOrNot(subject, guarded));
  return (
    fuzzer !== undefined && (await replay(fuzzer, Buffer.from(crash.input, "base64")))?.signature === crash.signature
  );
}

/** What the function's own harness shows. One that the rules did not write may break the contract in ways that they cannot see. */
async function judgeDirectly(
  subject: TargetFunction,
  { harness, crash }: Reproduction,
  payload: Buffer,
): Promise<Reachability> {
  const { facts, project } = subject;
  if (!facts) return { feasible: false, reason: "The function could not be analysed, so its contract is not known." };
  const doubt = await findDoubt(await subject.fuzzer(harness), facts, subject.draftOf(harness), crash);
  if (doubt) return { feasible: false, reason: doubt };
  const feasible = {
    feasible: true,
    reason: "It replays in a fresh process, the fault is in your code, and the input keeps the function's contract.",
  };
  // The user's own harness says how the function is meant to be called.
  if (harness.origin !== "model") return feasible;

  const crossCheck = await reproduceThrough(subject, crash, payload);
  if (crossCheck) return crossCheck.feasible ? feasible : crossCheck;
  const evidence = examine(project, crash);
  const open = subject
    .draftOf(subject.harness([]))
    ?.guesses.find(({ explains }) => ["all", "number", "position"].includes(explains));
  if (open) return { feasible: false, reason: open.text };
  const isWildPointer = ["null-dereference", "SEGV"].includes(crash.kind);
  // A C string says where it ends, so no harness can be wrong about that unless it gives a length too.
  const isStringOverread =
    evidence.detail.startsWith("read") &&
    evidence.origin.some((frame) => frame.function === "faultline_string") &&
    findExtents(facts.fn).length === 0;
  if (
    isWildPointer
      ? await survivesNullGuard(subject, facts.fn, { harness, crash })
      : !evidence.isHarnessMemory || isStringOverread
  )
    return feasible;
  return {
    feasible: false,
    reason: "Only the model's harness shows it, with memory or pointers of its own making that may be wrong.",
  };
}

/** A program's own functions have no public caller to run, but one of them may pass on outside input unchecked. */
async function throughOutsideInput(
  subject: TargetFunction,
  { harness, crash }: Reproduction,
  payload: Buffer,
): Promise<Reachability | undefined> {
  const { facts, project } = subject;
  if (!facts || harness.origin !== "rule") return undefined;
  // The caller's array has room to spare, so an overrun of the harness's exact copy need not happen there.
  const overrunsInput = examine(project, crash).isHarnessMemory;
  const bodyOf = ({ file, line }: Caller) =>
    facts.unit.source.definitions.find((found) => found.file === file && found.line <= line && line <= found.endLine)
      ?.body ?? "";
  const caller = facts.callers.find(
    (candidate) =>
      passesCommandLine(candidate) || (!overrunsInput && passesWhatItRead(candidate, bodyOf(candidate), payload)),
  );
  if (!caller) return undefined;
  // The caller may have set up globals that the harness left empty.
  if (crash.kind !== "stack-buffer-overflow" && !(await isSelfContained(await subject.fuzzer(harness), facts.fn.name)))
    return undefined;
  const place = `${project.run.workspace.relative(caller.file)}:${caller.line}`;
  const reason = `It replays in a fresh process, and ${caller.function} passes it outside input unchecked at ${place}.`;
  return { feasible: true, reason };
}

/** Looks for evidence that a caller who keeps the contract can cause the crash. */
export async function reach(
  subject: TargetFunction,
  found: Reproduction,
  through: readonly Named[] = [],
): Promise<Reachability> {
  const { facts } = subject;
  const input = Buffer.from(found.crash.input, "base64");
  const payload = input.subarray(0, Math.max(0, input.length - tailOf(subject.draftOf(found.harness)).total));
  const direct = await judgeDirectly(subject, found, payload);
  const shielded = found.harness.origin === "user" ? undefined : facts?.shielded;
  if (direct.feasible && !shielded) return direct;
  const unchecked = direct.feasible ? await throughOutsideInput(subject, found, payload) : undefined;
  if (unchecked) return unchecked;

  const tried: string[] = [];
  const isCostly = ["timeout", "out-of-memory"].includes(found.crash.kind);
  for await (const entry of publicEntries(
    subject,
    isCostly ? [] : through.length > 0 ? through : (facts?.callers ?? []),
  )) {
    const shown = await reproduceThrough(entry, found.crash, payload);
    if (shown?.feasible) return shown;
    tried.push(entry.site.function);
  }
  const attempt = tried.length > 0 ? ` A short run through ${tried.join(", ")} did not confirm it.` : "";
  return { feasible: false, reason: `${direct.feasible ? shielded : direct.reason}${attempt}` };
}
