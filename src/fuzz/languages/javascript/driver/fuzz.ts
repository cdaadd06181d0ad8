/** Feeds a harness from libFuzzer, through Jazzer.js's addon. */
import { createRequire } from "node:module";
import { types } from "node:util";
import { runInNewContext } from "node:vm";
import { describe, print, send } from "./report";
import { exit, type Fuzz, type Runtime } from "./runtime";

/** A call into the addon costs more than most comparisons, so only one input in this many reports its own. */
const TRACE_EVERY = 4;
const TELLING_FRAMES = 4;
const PROBE_MS = 1000;

interface Addon {
  registerModuleCounters(counters: Buffer): void;
  traceUnequalStrings(place: number, a: string, b: string): void;
  traceIntegerCompare(place: number, a: number, b: number): void;
  startFuzzing(target: Fuzz, args: string[], onSignal: (code: number) => void): Promise<void>;
  startFuzzingAsync(target: Fuzz, args: string[]): Promise<void>;
}

/** Must come before any of the project's code loads. */
export function loadEngine(runtime: Runtime): Addon {
  const addon: Addon = createRequire(import.meta.url)(runtime.settings.addon);
  runtime.onCounters = ({ buffer, byteOffset, length }) =>
    addon.registerModuleCounters(Buffer.from(buffer, byteOffset, length));
  return addon;
}

function isThenable(value: unknown): value is Promise<unknown> {
  return typeof (value as Promise<unknown> | undefined)?.then === "function";
}

/** The engine is many times as fast when it need not wait for the event loop. */
function isAsynchronous(fuzz: Fuzz): boolean {
  if (types.isAsyncFunction(fuzz)) return true;
  try {
    const result = runInNewContext("fuzz(data)", { fuzz, data: Buffer.from("a") }, { timeout: PROBE_MS });
    return isThenable(result) && Boolean(result.then(undefined, () => undefined));
  } catch {
    return false;
  }
}

export async function fuzzWith(runtime: Runtime, addon: Addon, fuzz: Fuzz, flags: string[], milliseconds: number) {
  const seen = new Set<string>();
  let executions = 0;
  let current: Buffer = Buffer.alloc(0);
  const note = (error: unknown, input: Buffer): void => {
    const top = runtime.sitesOf(error, { isQuiet: true }).slice(0, TELLING_FRAMES);
    const key = runtime.kindOf(error) + top.map((site) => `${site.getFileName()}:${site.getPosition()}`).join();
    if (seen.has(key)) return;
    seen.add(key);
    send({ event: "thrown", thrown: describe(runtime, error), input: input.toString("base64"), executions });
  };
  const trace = (value: unknown, constants: unknown, place: number): void => {
    const constant = Array.isArray(constants) ? constants[(executions / TRACE_EVERY) % constants.length] : constants;
    if (value === constant || !value || typeof value !== typeof constant) return;
    if (typeof value === "string") addon.traceUnequalStrings(place, value.slice(0, 64), constant);
    else if (Number.isInteger(value)) addon.traceIntegerCompare(place, value as number, constant);
  };

  const mustWait = isAsynchronous(fuzz);
  // libFuzzer counts in whole seconds, and goes on for one more.
  const deadline = performance.now() + milliseconds;
  const target = (data: Buffer): unknown => {
    if (executions > 0 && performance.now() > deadline) {
      print(`stat::number_of_executed_units: ${executions}`);
      exit(0);
    }
    runtime.onCompare = ++executions % TRACE_EVERY === 0 ? trace : undefined;
    current = data;
    try {
      // The harness may change its copy.
      const result = fuzz(Buffer.from(data));
      if (!isThenable(result)) return mustWait ? Promise.resolve() : undefined;
      const settled = Promise.resolve(result).catch((error) => note(error, data));
      if (mustWait) return settled;
      // The event loop stands still, so this alone lets a promise that was not expected go on.
      (process as unknown as { _tickCallback(): void })._tickCallback();
    } catch (error) {
      note(error, data);
    }
    return mustWait ? Promise.resolve() : undefined;
  };

  process.on("uncaughtException", (error) => note(error, current));
  // Promises can be run from inside the engine only if it was not started by one.
  const args = ["fuzzer", ...flags];
  await new Promise((resolve) => {
    setImmediate(() =>
      resolve(mustWait ? addon.startFuzzingAsync(target, args) : addon.startFuzzing(target, args, exit)),
    );
  });
}
