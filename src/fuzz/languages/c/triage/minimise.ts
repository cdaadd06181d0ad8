import type { Crash } from "../../language";
import { type Fuzzer, REPLAY_ARGUMENTS, replay, runFuzzer } from "../libfuzzer";
import { parseRemarks, parseReport } from "../sanitizer-report";

const OFFSET = /\+0x[\da-f]+\)/g;
const MOST_ATTEMPTS = 200;
const MOST_MILLISECONDS = 3000;
/** Each attempt at these takes seconds. */
const SLOW_KINDS = ["timeout", "out-of-memory"];

/** Tells faults apart without symbols, which take most of a replay's time: by kind and top addresses. */
async function fingerprint(fuzzer: Fuzzer, input: Buffer, kind: string): Promise<string> {
  const asanOptions = ["symbolize=0", ...(kind === "leak" ? ["detect_leaks=1"] : [])];
  const env = { FAULTLINE_LEAKS: "1" };
  const { stderr } = await runFuzzer(fuzzer, [...REPLAY_ARGUMENTS, "-close_fd_mask=3"], { input, asanOptions, env });
  const fatal = parseReport(stderr);
  const reports = fatal ? [fatal] : parseRemarks(stderr).filter((remark) => remark.kind === kind);
  const depth = kind === "stack-overflow" ? 0 : kind === "leak" ? 3 : 2;
  const prints = reports.map((report) => [report.kind, ...(report.text.match(OFFSET) ?? []).slice(0, depth)].join());
  return [...new Set(prints)].sort().join(";");
}

/** Cuts ever smaller runs of bytes out of the input, as long as the crash stays the same. */
async function shrink(fuzzer: Fuzzer, original: Buffer, kind: string): Promise<Buffer> {
  const wanted = await fingerprint(fuzzer, original, kind);
  let input = original;
  let attempts = 0;
  const deadline = Date.now() + MOST_MILLISECONDS;
  for (let run = Math.ceil(input.length / 2); run >= 1; run = run === 1 ? 0 : Math.ceil(run / 2)) {
    for (let at = 0; at < input.length && attempts < MOST_ATTEMPTS && Date.now() < deadline; attempts++) {
      const shorter = Buffer.concat([input.subarray(0, at), input.subarray(at + run)]);
      if ((await fingerprint(fuzzer, shorter, kind)) === wanted) input = shorter;
      else at += run;
    }
  }
  return input;
}

/** The crash as a fresh process shows it, with a short input. Undefined if it does not happen again. */
export async function minimise(fuzzer: Fuzzer, crash: Crash): Promise<Crash | undefined> {
  const input = Buffer.from(crash.input, "base64");
  const again = await replay(fuzzer, input, crash);
  if (!again || SLOW_KINDS.includes(again.kind)) return again;
  const shorter = await shrink(fuzzer, input, again.kind);
  const shrunk = shorter.length < input.length ? await replay(fuzzer, shorter, again) : again;
  return shrunk?.signature === again.signature ? shrunk : again;
}
