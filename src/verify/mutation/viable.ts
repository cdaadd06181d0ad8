import { readdir, readFile } from "node:fs/promises";
import path, { posix } from "node:path";
import type { RunContext } from "../../run/context";
import type { Design } from "../design/design";
import type { Texts } from "../design/texts";
import { instrument } from "./instrument";
import type { Mutant } from "./mutants";
import { buildFailure, verilate } from "./verilate";

const PROBE_FILE = "faultline_probe.sv";
const PROBE_RULES = "faultline_probe.vlt";
const SWITCH = /faultline_on\s*\[(0x[\da-f]+|\d+)U?\]/g;
/** An error, with the indented lines that explain it. */
const ERROR = /^%Error.*(?:\n[ \t].*)*/gm;

/** The ids of the mutants worth running, and how many of the others did not compile. */
export type Viable = { ids: string[]; uncompiled: number };

/**
 * Asks the compiler which mutants matter. With all of them in the design, each behind a switch of its own, it
 * drops what is not elaborated and what cannot reach an output. The switches left in its C++ are the answer.
 */
export async function findViable(run: RunContext, design: Design, texts: Texts, all: Mutant[]): Promise<Viable> {
  let uncompiled = 0;

  async function probe(mutants: Mutant[]): Promise<Mutant[]> {
    if (mutants.length === 0) return [];
    const files = instrument(texts, mutants, (index) => `faultline_on[${index}]`);
    files.set(PROBE_FILE, `bit faultline_on [${mutants.length + 1}] /*verilator public_flat_rw*/;\n`);
    // The signals of a top with no ports are what its tests watch.
    const watched = design.ports.length === 0 ? `public_flat_rw -module "${design.top}" -var "*"` : "";
    files.set(PROBE_RULES, `\`verilator_config\n${watched}\n`);
    const args = ["--error-limit", "1000", PROBE_RULES, PROBE_FILE];
    const { result, left } = await verilate(run, design, { texts: files, args }, async (result, output) => ({
      result,
      left: result.exitCode === 0 ? await switchesIn(output) : undefined,
    }));
    if (left) return mutants.filter((_, index) => left.has(index));

    const blamed = blamedBy(result.stderr, mutants);
    if (blamed.size > 0 || mutants.length === 1) {
      uncompiled += blamed.size || 1;
      return blamed.size > 0 ? probe(mutants.filter((mutant) => !blamed.has(mutant))) : [];
    }
    // The errors name no mutant's line. Either the design itself does not compile, or halving will find them.
    if (mutants === all) {
      const original = await verilate(run, design, { texts, args: [] }, async (plain) => plain);
      if (original.exitCode !== 0) throw buildFailure(design, original);
    }
    const half = mutants.length >> 1;
    return [...(await probe(mutants.slice(0, half))), ...(await probe(mutants.slice(half)))];
  }

  return { ids: (await probe(all)).map(({ id }) => id), uncompiled };
}

async function switchesIn(folder: string): Promise<Set<number>> {
  const found = new Set<number>();
  for (const name of (await readdir(folder)).filter((each) => each.endsWith(".cpp"))) {
    for (const [, index] of (await readFile(path.join(folder, name), "utf8")).matchAll(SWITCH))
      found.add(Number(index));
  }
  return found;
}

/** A function that a parameter calls must stay constant, so an error in a function takes all its mutants. */
function blamedBy(stderr: string, mutants: Mutant[]): Set<Mutant> {
  const errors = (stderr.match(ERROR) ?? []).join("\n");
  const places = [...errors.matchAll(/^(?:%Error\S*:)?[ \t]+(\S.*?):(\d+):\d+:/gm)].map(([, file = "", line]) => ({
    file: posix.normalize(file),
    line: Number(line),
  }));
  return new Set(
    mutants.filter(({ file, firstLine, lastLine }) =>
      places.some((place) => place.file === file && firstLine <= place.line && place.line <= lastLine),
    ),
  );
}
