/** The project's code as the driver runs it: compiled with counters, kept quiet, and with its errors watched. */
import { createHash } from "node:crypto";
import { readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { Writable } from "node:stream";
import type { Settings } from "../facts";
import { BASE, COMPARE, COUNTS, type CountedFile, isOwnFile, type Unit } from "../units";

const MOST_COUNTERS = 1 << 21;

type Format = "module" | "commonjs";
type Compile = (file: string, source: string, format: Format, settings: object) => { code: string; map?: string };
type Compiled = ReturnType<Compile> & { units: Unit[]; counters: number };
export type Fuzz = (data: Buffer) => unknown;

/** templates/loader.cjs, which a finding's reproducer shares. */
interface Loader {
  loadModule(file: string): Promise<{ exports: unknown }>;
  loadHarness(): Promise<Fuzz>;
  declares(name: string): boolean;
  placeOf(site: NodeJS.CallSite): { file: string; line: number };
}

export interface Runtime {
  settings: Settings;
  harness: string;
  loader: Loader;
  files: CountedFile[];
  counts: Uint8Array | Float64Array;
  /** Both are for the engine to set. */
  onCounters?(counters: Uint8Array): void;
  onCompare?: ((value: unknown, constant: unknown, place: number) => void) | undefined;
  isDeliberate(error: unknown): boolean;
  sitesOf(error: unknown, options: { isQuiet: boolean }): NodeJS.CallSite[];
  kindOf(error: unknown): string;
}

/** Thrown in place of `process.exit`. */
export class Exit extends Error {}

const requireHere = createRequire(import.meta.url);
const COMPILER = "./javascript-compiler.js";
/** Ends the driver at once, whatever the project's code has left running. */
export const exit = (process as unknown as { reallyExit(code: number): never }).reallyExit.bind(process);

/** The half of the driver that needs TypeScript, which takes a while to load. */
export function compiler({ packages }: Settings): typeof import("../compiler") {
  process.env.FAULTLINE_TYPESCRIPT = path.join(packages, "typescript");
  return requireHere(COMPILER);
}

function cached(file: string, make: () => Compiled): Compiled {
  try {
    return JSON.parse(readFileSync(file, "utf8"));
  } catch {
    const made = make();
    // In the sandbox every driver has the same process id.
    const draft = `${file}.${Math.random()}`;
    writeFileSync(draft, JSON.stringify(made));
    renameSync(draft, file);
    return made;
  }
}

function takeOverProcess({ node, file }: Settings): void {
  for (const name of ["stdout", "stderr"]) {
    const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
    Object.defineProperty(process, name, { value: nowhere, configurable: true });
  }
  process.exit = (code) => {
    throw new Exit(`process.exit(${code ?? ""}) was called`);
  };
  // Under a newer glibc this is its loader. A script that compares argv with its own path must not start its `main`.
  process.execPath = node;
  process.argv = [node, path.join(path.dirname(file), "fuzz")];
}

/** libFuzzer reads counters of one byte, which wrap around. `isExact` makes them wide enough to count with. */
export function startRuntime(settings: Settings, harness: string, isExact: boolean): Runtime {
  const template = (name: string) => requireHere(path.join(settings.templates, name));
  const compile: Compile = template("compile.cjs").compile;
  const { watchErrors, watchStacks, kindOf } = template("exceptions.cjs");
  const counts = isExact ? new Float64Array(MOST_COUNTERS) : new Uint8Array(MOST_COUNTERS);
  const tools = [requireHere.resolve(COMPILER), path.join(settings.templates, "compile.cjs")];
  const version = [tools.map((file) => statSync(file).mtimeMs), settings.packages, settings.compilerOptions];
  let used = 0;

  const prepare: Compile = (file, source, format, options) => {
    const isCounted = isOwnFile(settings.ownFolder, file) && !file.includes("__faultline_harness__");
    const key = JSON.stringify([version, file, format, isCounted, file === settings.file, source]);
    const compiled = cached(path.join(settings.cache, `${createHash("sha1").update(key).digest("hex")}.json`), () => {
      const counted = isCounted
        ? compiler(settings).instrument(file, source)
        : { code: source, units: [], counters: 0 };
      return { ...counted, ...compile(file, counted.code, format, options) };
    });
    const base = used;
    used += compiled.counters;
    if (isCounted) runtime.files.push({ file, base, units: compiled.units });
    if (counts instanceof Uint8Array && used > base) runtime.onCounters?.(counts.subarray(base, used));
    return { ...compiled, code: compiled.code.replaceAll(BASE, String(base).padEnd(BASE.length)) };
  };

  takeOverProcess(settings);
  const loader: Loader = template("loader.cjs").createLoader({ ...settings, harness, exposed: settings.file }, prepare);
  const runtime: Runtime = {
    ...{ settings, harness, loader, counts, kindOf },
    files: [],
    isDeliberate: watchErrors(),
    sitesOf: watchStacks(loader.placeOf),
  };
  const compare = (value: unknown, constant: unknown, place: number): unknown => {
    runtime.onCompare?.(value, constant, place);
    return value;
  };
  Object.defineProperties(globalThis, { [COUNTS]: { value: counts }, [COMPARE]: { value: compare } });
  return runtime;
}
