import type { Crash } from "../language";
import { ASAN_OPTIONS, type Fuzzer, REPLAY_TIMEOUT, replay, runFuzzer } from "./libfuzzer";
import { parseReport } from "./sanitizer-report";

const MOST_ATTEMPTS = 200;
const MOST_MILLISECONDS = 3000;
/** Each attempt at these takes seconds. */
const SLOW_KINDS = ["timeout", "out-of-memory"];

/** Tells crashes apart without symbols, which take most of a replay's time: by kind and top addresses. */
async function fingerprint(fuzzer: Fuzzer, input: Buffer): Promise<string | undefined> {
  const env = { ASAN_OPTIONS: `${ASAN_OPTIONS}:symbolize=0` };
  const report = parseReport((await runFuzzer(fuzzer, [REPLAY_TIMEOUT, "-close_fd_mask=3"], { input, env })).stderr);
  const depth = report?.kind === "stack-overflow" ? 0 : 2;
  return report && [report.kind, ...(report.text.match(/\+0x[\da-f]+\)/g) ?? []).slice(0, depth)].join();
}

/** Cuts ever smaller runs of bytes out of the input, as long as the crash stays the same. */
async function shrink(fuzzer: Fuzzer, original: Buffer): Promise<Buffer> {
  const wanted = await fingerprint(fuzzer, original);
  let input = original;
  let attempts = 0;
  const deadline = Date.now() + MOST_MILLISECONDS;
  for (let run = Math.ceil(input.length / 2); run >= 1; run = run === 1 ? 0 : Math.ceil(run / 2)) {
    for (let at = 0; at < input.length && attempts < MOST_ATTEMPTS && Date.now() < deadline; attempts++) {
      const shorter = Buffer.concat([input.subarray(0, at), input.subarray(at + run)]);
      if ((await fingerprint(fuzzer, shorter)) === wanted) input = shorter;
      else at += run;
    }
  }
  return input;
}

/** The crash as a fresh process shows it, with a short input. Undefined if it does not happen again. */
export async function minimise(fuzzer: Fuzzer, crash: Crash): Promise<Crash | undefined> {
  const input = Buffer.from(crash.input, "base64");
  const again = await replay(fuzzer, input);
  if (!again || SLOW_KINDS.includes(again.kind)) return again;
  const shrunk = await replay(fuzzer, await shrink(fuzzer, input));
  return shrunk?.signature === again.signature ? shrunk : again;
}
