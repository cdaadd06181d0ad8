/** A harness to export. */
export interface FuzzerOrder {
  /** Of the program in `$OUT`. It needs no quoting. */
  name: string;
  source: string;
  /** Absolute, and may not exist. Its inputs are exported whatever the language does. */
  corpus: string;
}

/** What a language gives to have one harness built by ClusterFuzzLite or OSS-Fuzz. Nothing in it names this machine. */
export interface ExportedFuzzer {
  /** By their paths in the folder that the commands know as `$fuzzers`. Fuzzers may share a file. */
  files: Record<string, string | Uint8Array>;
  /** Bash that runs in the project's root before any fuzzer is built. What several ask for runs once. */
  setUp: string[];
  /** Bash that leaves the fuzzer in `$OUT`. A command that an earlier fuzzer had is not repeated. */
  commands: string[];
  /** Inputs to start from, besides the corpus. */
  seeds: Uint8Array[];
  /** In libFuzzer's form, or empty. */
  dictionary: string;
  /** The sections of its `.options` file. */
  options: Record<string, Record<string, string | number>>;
  /** What the image must install with apt. */
  packages: string[];
  /** Where one of its seeds already crashes. */
  stopsAt?: { file: string; line: number } | undefined;
  notes: string[];
}
