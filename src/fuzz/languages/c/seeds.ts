import { mkdir, readdir, readFile, stat, writeFile } from "node:fs/promises";
import path from "node:path";
import { corpusName, MAX_INPUT_BYTES } from "./libfuzzer";
import type { PlacedDefinition } from "./preprocessed";
import type { Project } from "./project";

const MOST_SEEDS = 200;
const MOST_OF_A_TYPE = 60;
const MOST_WORDS = 400;
const LONGEST_WORD = 32;
const SAMPLE_FOLDER =
  /(?:^|\/)[\w-]*(?:tests?|examples?|samples?|corpus|corpora|seeds?|data|fixtures?|inputs?)[\w-]*\//i;
const NOT_DATA =
  /\.(?:[ch](?:pp|xx)?|cc|o|a|so|py|rb|pl|sh|bat|cmake|am|in|mk|m4|build|vcx?proj|sln|expected)$|(?:^|\/)(?:\.|Makefile|CMakeLists|README|LICENSE)/i;
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", a: "\x07", b: "\b", f: "\f", v: "\v" };

/** Small data files from the project's tests and examples, with room for several of each type. */
export async function findSamples({ files, run }: Project): Promise<Buffer[]> {
  const samples: Buffer[] = [];
  const perType = new Map<string, number>();
  for (const file of files) {
    const relative = run.workspace.relative(file);
    const taken = perType.get(path.extname(file)) ?? 0;
    if (!SAMPLE_FOLDER.test(relative) || NOT_DATA.test(relative) || taken >= MOST_OF_A_TYPE) continue;
    const size = (await stat(file).catch(() => undefined))?.size ?? 0;
    if (size === 0 || size > MAX_INPUT_BYTES / 2) continue;
    perType.set(path.extname(file), taken + 1);
    if (samples.push(await readFile(file)) >= MOST_SEEDS) break;
  }
  return samples;
}

/** The inputs of saved findings. A run starts from them too, so that it cannot be clean while such a bug is still there. */
export async function earlierCrashes({ run }: Project): Promise<Buffer[]> {
  const folder = run.workspace.statePath("findings");
  const inputs: Buffer[] = [];
  for (const name of await readdir(folder).catch(() => [])) {
    // A finding in a hardware design has no input.
    const input = await readFile(path.join(folder, name, "input")).catch(() => undefined);
    if (input) inputs.push(input);
  }
  return inputs;
}

/** Writes starting inputs. Each gets `tail` zero bytes, from which the harness takes its other arguments. */
export async function writeSeeds(folder: string, samples: readonly Buffer[], tail: number): Promise<void> {
  await mkdir(folder, { recursive: true });
  for (const sample of samples) {
    const seed = Buffer.concat([sample, Buffer.alloc(tail)]);
    await writeFile(path.join(folder, corpusName(seed)), seed);
  }
}

function literalBytes(literal: string): Buffer {
  const text = literal
    .slice(1, -1)
    .replace(/\\(?:x([\da-f]{1,2})|([0-7]{1,3})|(.))/gi, (_, hex?: string, octal?: string, other = "") => {
      if (hex || octal) return String.fromCharCode(hex ? Number.parseInt(hex, 16) : Number.parseInt(octal ?? "", 8));
      return ESCAPES[other] ?? other;
    });
  return Buffer.from(text, "latin1");
}

/** A libFuzzer dictionary of the short string literals in some code. Messages and formats are no part of an input. */
export function dictionaryOf(code: readonly PlacedDefinition[]): string {
  const literals = new Set(
    code.flatMap(({ strings }) => strings).filter((literal) => !/%[\d.l]*[dsuxc]|\w \w+ \w/.test(literal)),
  );
  return [...literals]
    .map(literalBytes)
    .filter((word) => word.length > 0 && word.length <= LONGEST_WORD)
    .slice(0, MOST_WORDS)
    .map((word) => `"${word.toString("hex").replace(/../g, "\\x$&")}"\n`)
    .join("");
}
