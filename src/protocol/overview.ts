// What earlier runs left in a workspace, as an editor shows it. Paths are relative to the workspace.
import type { FileCoverage } from "./coverage";
import type { Count, Finding, Outcome } from "./findings";
import type { FuzzRequest } from "./fuzz";
import type { VerifyRequest } from "./verify";

export interface SourcePlace {
  file: string;
  line: number;
}

/** A line as its file stands now, with the columns, from 0, between which its code lies. */
export interface Place extends SourcePlace {
  columns: [number, number];
}

/** A frame of a stack, a failing test or a line under suspicion. */
export type Related<At = Place> = At & { label: string };

export interface ShownFinding extends Pick<Finding, "kind" | "verdict" | "message" | "reason" | "function" | "dir"> {
  mode: "fuzz" | "verify";
  place: Place;
  related: Related[];
  /** `fixed`: its latest replay passed. */
  state: "open" | "fixed" | "dismissed" | "waived";
  /** When it was last found or replayed. */
  at: number;
  /** The names of the files in its folder. */
  files: string[];
}

/** The latest run of one kind on a function or a module. */
export interface LastResult {
  id: string;
  kind: "fuzz" | "structural" | "functional" | "grade";
  name: string;
  place: Place;
  at: number;
  outcome: Outcome;
  explanation?: string | undefined;
  /** The folders of its findings. */
  findings: string[];
  executions?: number | undefined;
  lines?: Count | undefined;
  /** Whether its coverage is stored line by line. */
  hasLines: boolean;
  mutants?: { killed: number; total: number } | undefined;
  /** What runs it again. */
  fuzz?: FuzzRequest | undefined;
  verify?: VerifyRequest | undefined;
  /** The folder of a module's tests. */
  out?: string | undefined;
}

export interface ShownSurvivor {
  place: Place;
  change: string;
  changedOutputs: string[];
}

/** How one RTL test ended. A parametrised test has one for each variant. */
interface TestVerdict {
  /** `test_fifo.py::test_push`, relative to the folder of the tests. */
  id: string;
  status: "passed" | "failed" | "skipped";
  message?: string | undefined;
  failedAt?: SourcePlace | undefined;
  expected?: string | undefined;
  actual?: string | undefined;
}

/** The tests in one module's folder. */
export interface RtlSuite {
  module: string;
  out: string;
  tests: (SourcePlace & { id: string; verdicts: TestVerdict[]; at: number })[];
}

export interface Overview {
  /** Absolute, with its links resolved. */
  root: string;
  findings: ShownFinding[];
  /** Newest first. */
  results: LastResult[];
  survivors: ShownSurvivor[];
  suites: RtlSuite[];
  /** The files in which places were looked for. An edit to one may move them. */
  sources: string[];
}

export interface RtlTestRequest {
  /** The folder of the tests. */
  out: string;
  /** Ids of tests, or files, relative to it. */
  tests: string[];
}

export interface RtlTestReport {
  verdicts: TestVerdict[];
  /** Why some tests could not run. */
  errors: string[];
  /** The stored result that holds the coverage of these tests. */
  resultId: string;
}

/** `stale` names the files that are left out because they have changed since they were measured. */
export interface StoredCoverage {
  files: FileCoverage[];
  stale: string[];
}

/** How to run a finding's input under a native debugger. Paths are absolute. */
export interface DebugLaunch {
  program: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
  /** Set for a fault that raises no signal, such as a leak, where a breakpoint has to stop the program. */
  breakAt?: SourcePlace | undefined;
}

/** Whether `name` is this test, its file, or the parametrised test that it is a variant of. */
export function namesTest(name: string, id: string): boolean {
  return id === name || ["::", "/", "["].some((separator) => id.startsWith(name + separator));
}
