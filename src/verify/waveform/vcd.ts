import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import type { WaveSignal } from "../../protocol/pictures";

const NS_PER_UNIT: Record<string, number> = { s: 1e9, ms: 1e6, us: 1e3, ns: 1, ps: 1e-3, fs: 1e-6 };
const MAX_DECIMAL_BITS = 16;

type Variable = { code: string; depth: number; signal: WaveSignal };

/** `names` have no scope: each is the outermost signal so called. An array gives a signal for each element. */
export type VcdWindow = { names: string[]; startNs: number; endNs: number };

/** Reads some signals of a VCD file between two times, holding no more of the file than that. */
export async function readVcd(file: string, window: VcdWindow): Promise<WaveSignal[]> {
  const reader = new VcdReader(window);
  const input = createReadStream(file, "utf8");
  try {
    for await (const line of createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY })) {
      for (const word of line.match(/\S+/g) ?? []) reader.take(word);
      if (reader.timeNs > window.endNs) break;
    }
  } finally {
    input.destroy();
  }
  return reader.signals();
}

class VcdReader {
  timeNs = 0;
  private nsPerTick = 1;
  private depth = 0;
  /** The words of a command such as `$var`, up to its `$end`. */
  private command: string[] | undefined;
  /** A vector's value, whose code is the next word. */
  private vector: string | undefined;
  private readonly variables = new Map<string, Variable>();
  private readonly byCode = new Map<string, WaveSignal[]>();

  constructor(private readonly window: VcdWindow) {}

  take(word: string): void {
    if (this.vector !== undefined) {
      this.change(word, this.vector);
      this.vector = undefined;
    } else if (word === "$end") {
      this.declare(this.command ?? []);
      this.command = undefined;
    } else if (this.command) {
      this.command.push(word);
    } else if (word.startsWith("$")) {
      // What $dumpvars and its like enclose are ordinary changes.
      if (!word.startsWith("$dump")) this.command = [word];
    } else if (word.startsWith("#")) {
      this.timeNs = Number((Number(word.slice(1)) * this.nsPerTick).toFixed(6));
    } else if (/^[brs]/i.test(word)) {
      this.vector = word.slice(1);
    } else {
      this.change(word.slice(1), word.charAt(0));
    }
  }

  signals(): WaveSignal[] {
    const all = [...this.variables.values()].map(({ signal }) => signal);
    return this.window.names.flatMap((name) => all.filter((signal) => stemOf(signal.name) === name));
  }

  private declare([keyword, ...words]: string[]): void {
    if (keyword === "$scope") this.depth++;
    if (keyword === "$upscope") this.depth--;
    if (keyword === "$timescale") {
      const [, count, unit = ""] = /(\d+)([a-z]+)/.exec(words.join("")) ?? [];
      this.nsPerTick = Number(count ?? 1) * (NS_PER_UNIT[unit] ?? 1);
    }
    if (keyword === "$var") {
      const [, width, code = "", written = ""] = words;
      const name = written.replace(/^\\|\[\d+:\d+\]$/g, "");
      const isOutermost = this.depth < (this.variables.get(name)?.depth ?? Number.POSITIVE_INFINITY);
      if (isOutermost && this.window.names.includes(stemOf(name))) {
        this.variables.set(name, { code, depth: this.depth, signal: { name, width: Number(width), changes: [] } });
      }
    }
    if (keyword === "$enddefinitions") {
      for (const { code, signal } of this.variables.values())
        this.byCode.set(code, [...(this.byCode.get(code) ?? []), signal]);
    }
  }

  private change(code: string, bits: string): void {
    if (this.timeNs > this.window.endNs) return;
    const timeNs = Math.max(this.timeNs, this.window.startNs);
    for (const { changes, width } of this.byCode.get(code) ?? []) {
      const value = show(bits, width);
      if (changes.at(-1)?.timeNs === timeNs) changes.pop();
      if (changes.at(-1)?.value !== value) changes.push({ timeNs, value });
    }
  }
}

function stemOf(name: string): string {
  return name.replace(/([[(]\d+[\])])+$/, "");
}

/** In the base that the testbench's messages use for a port of this width. */
function show(bits: string, width: number): string {
  if (!/^[01]+$/.test(bits)) return /^z+$/i.test(bits) ? "z" : "x";
  const value = BigInt(`0b${bits}`);
  return width <= MAX_DECIMAL_BITS ? value.toString() : `0x${value.toString(16)}`;
}
