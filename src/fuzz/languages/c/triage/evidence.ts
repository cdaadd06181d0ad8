import path from "node:path";
import { isInside } from "../../../../workspace/workspace";
import type { Blame, Crash, Reproduction } from "../../language";
import { isUserCode, type Project } from "../project";
import { type Frame, parseRemarks, parseReport, type SanitizerReport } from "../sanitizer-report";

const OWNERSHIP_KINDS = ["double-free", "bad-free", "heap-use-after-free", "alloc-dealloc-mismatch"];

/** A crash's report, and whose code and memory it involves. */
export interface Evidence extends SanitizerReport {
  faultsInHarness: boolean;
  /** The harness made the memory that was misused. */
  isHarnessMemory: boolean;
  isOnHarnessStack: boolean;
  /** The block was not freed within the same call from the harness that now misuses it. */
  spansCalls: boolean;
  isFreedUnder(name: string): boolean;
  passesThrough(name: string): boolean;
  /** As `passesThrough`, but also true of a stack that is cut off before it gets back to the harness. */
  isUnder(name: string): boolean;
}

function isNamed(frame: Frame, name: string): boolean {
  return `::${frame.function}`.endsWith(`::${name}`);
}

export function examine(project: Project, crash: Crash): Evidence {
  const report = parseReport(crash.report) ?? parseRemarks(crash.report)[0];
  if (!report) throw new Error("The crash has no report.");
  const isHarness = ({ file }: Frame) =>
    path.isAbsolute(file) && isInside(path.join(project.buildFolder, "harnesses"), file);
  const ours = (frames: Frame[]) => frames.filter((frame) => isHarness(frame) || isUserCode(project, frame.file));
  const [[faulting], [allocating]] = [ours(report.stack), ours(report.origin)];
  // With no frame of either kind, the block is libFuzzer's copy of the input.
  const isHarnessMemory = report.origin.length > 0 && (!allocating || isHarness(allocating));
  // A hang or a full stack strikes anywhere, the harness's callbacks included.
  const strikesAnywhere = ["timeout", "stack-overflow"].includes(crash.kind) && crash.site !== undefined;
  const [freeing, using] = [report.freedBy.find(isHarness), report.stack.find(isHarness)];
  const passesThrough = (name: string) => report.stack.some((frame) => isNamed(frame, name));
  return {
    ...report,
    kind: crash.kind,
    faultsInHarness: !strikesAnywhere && (!faulting || isHarness(faulting)),
    isHarnessMemory,
    isOnHarnessStack: isHarnessMemory && report.text.includes("is located in stack of thread"),
    spansCalls: !freeing || freeing.line !== using?.line,
    isFreedUnder: (name) => !freeing || report.freedBy.some((frame) => isNamed(frame, name)),
    passesThrough,
    isUnder: (name) => passesThrough(name) || (crash.site !== undefined && !report.stack.some(isHarness)),
  };
}

/** True if the harness stopped the program itself, as it does when a property such as a round trip fails. */
export function isFailedCheck({ faultsInHarness, kind, stack }: Evidence): boolean {
  const isOfContainer = stack.some((frame) => /glibcxx_assert|libcpp_/.test(frame.function));
  return faultsInHarness && ["assertion-failure", "abort", "ILL", "TRAP"].includes(kind) && !isOfContainer;
}

/** Decides from the report alone whose mistake a crash is. */
export function blame(project: Project, target: string, { harness, crash }: Reproduction): Blame {
  const evidence = examine(project, crash);
  const ofHarness = (reason: string): Blame => ({ fault: "harness", reason });
  // A limit strikes wherever the process happens to be.
  if ((crash.kind === "out-of-memory" || crash.kind === "timeout") && !crash.site)
    return { fault: "code", reason: "The process ran out of memory or time." };
  if (isFailedCheck(evidence) && harness.origin !== "rule")
    return { fault: "code", reason: `A check that the harness makes of ${target} does not hold.` };
  if (evidence.faultsInHarness) return ofHarness(`The ${crash.kind} is in the harness's own code.`);
  if (evidence.origin.some((frame) => frame.function === "faultline_scratch")) {
    return ofHarness(`${target} overran a buffer whose size it is not told, and which the harness had to guess.`);
  }
  if (evidence.isOnHarnessStack && harness.origin === "rule")
    return ofHarness(`${target} takes an array where the harness passed one value.`);
  const isShared = evidence.isHarnessMemory || (evidence.spansCalls && !evidence.isFreedUnder(target));
  const isElsewhere = evidence.spansCalls && !evidence.isUnder(target);
  if (OWNERSHIP_KINDS.includes(crash.kind) && (isShared || isElsewhere)) {
    return ofHarness(`The harness and ${target} disagree about who owns a block of memory.`);
  }
  const memory = evidence.isHarnessMemory ? ", on memory that the harness passed in" : "";
  return { fault: "code", reason: `The ${crash.kind} is in ${crash.site?.function ?? target}${memory}.` };
}
