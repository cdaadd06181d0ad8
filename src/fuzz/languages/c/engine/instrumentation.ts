/**
 * - `exact`: for the first inputs, for coverage and for triage. Without optimisation a build takes a fraction of the
 *   time, every frame is in the report, and no faulty access is removed as dead code.
 * - `plain`: the same without coverage counts, for a reproducer.
 * - `fast`: for the bulk of the fuzzing.
 */
export type Tier = "exact" | "plain" | "fast";

/**
 * The undefined behaviour that gives wrong results on real machines. Left out is what working code does on purpose:
 * shifting into the sign bit, unaligned loads, null with a length of zero, and calls through a cast function pointer.
 */
export const UNDEFINED_CHECKS = [
  "array-bounds",
  "builtin",
  "integer-divide-by-zero",
  "shift-exponent",
  "signed-integer-overflow",
  "vla-bound",
];

export const LINK_SANITIZERS = "-fsanitize=fuzzer,address,undefined";

const TIER_FLAGS: Record<Tier, string[]> = {
  exact: ["-g", "-O0", "-fprofile-instr-generate", "-fcoverage-mapping"],
  plain: ["-g", "-O0"],
  // The last flag keeps the qualified names of inlined functions.
  fast: ["-O2", "-DFAULTLINE_REUSES_BLOCKS", "-fno-unroll-loops", "-gline-tables-only", "-fdebug-info-for-profiling"],
};

/** The flags that go before a file's own. */
export function instrumentation(tier: Tier, own: readonly string[]): string[] {
  const wraps = own.some((flag) => flag === "-fwrapv" || flag === "-fno-strict-overflow");
  const checks = UNDEFINED_CHECKS.filter((check) => !(wraps && check === "signed-integer-overflow"));
  return [
    ...TIER_FLAGS[tier],
    `-fsanitize=fuzzer-no-link,address,${checks.join(",")}`,
    // It still stops at the first fault, unless it is told to go on past a read that is known.
    "-fsanitize-recover=address",
    "-fno-omit-frame-pointer",
    // In C++ this flag would put globals where the sanitizer cannot guard them, and no program needs it.
    ...(own.includes("c++") ? [] : ["-fcommon"]),
  ];
}
