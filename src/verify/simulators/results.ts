import type { FileCoverage } from "../../protocol/coverage";
import type { SourceLine } from "../design/design";

export type Count = { covered: number; total: number };

export type TestFailure = {
  /**
   * `check`: an assert in the test. `rtl-assertion`: the design's own assertion, $error or $fatal.
   * `timeout`: the test hung. `crash`: any other exception, or a simulator that died.
   */
  kind: "check" | "rtl-assertion" | "timeout" | "crash";
  message: string;
  /** The line of the test, or of the RTL for `rtl-assertion`. */
  at?: SourceLine;
  timeNs?: number;
  /** Present when the test compared with `tb.expect`. */
  signal?: string;
  expected?: string;
  actual?: string;
  /** The ports in the last cycles before the failure, as a small text table. */
  recentCycles?: string;
  /** A VCD file, when `waveform` was asked for. */
  waveform?: string;
  /** What the check saw besides, for its verdict. */
  evidence?: Record<string, unknown>;
};

export type TestResult = {
  /** `test_fifo.py::test_push`, relative to {OUT}. */
  id: string;
  status: "passed" | "failed" | "skipped";
  seed: number;
  /** False for a plain pytest function, which never touches the design. */
  simulated: boolean;
  /** How often this test hit each checkpoint, by `FG-x/FC-y/CK-z`. Only those that it hit. */
  checkpoints: Record<string, number>;
  failure?: TestFailure;
  /** A shell command that runs this test again from the workspace, with no Faultline. */
  reproduce: string;
};

export type CodeCoverage = {
  lines: Count;
  toggles: Count;
  uncovered: SourceLine[];
  /** The same lines with their counts, and the branches. */
  files: FileCoverage[];
};

export type TestRun = {
  tests: TestResult[];
  /** Why tests could not run at all: a syntax or import error, an unknown selection. */
  errors: string[];
  /** Every checkpoint that coverage_model.py declares, hit or not. */
  checkpoints: string[];
  /** Merged over the tests of this run; absent when nothing was simulated. */
  coverage?: CodeCoverage;
};

export type TestOptions = {
  /** Files or `file::test` ids, relative to {OUT}. By default, every test_*.py in {OUT}. */
  tests?: string[] | undefined;
  /** Seeds both Python's `random` and the power-up state. 1 by default. */
  seed?: number | undefined;
  /** Keep a VCD of each failing test. */
  waveform?: boolean | undefined;
  /** For each test; 60 by default. */
  timeoutSeconds?: number | undefined;
};
