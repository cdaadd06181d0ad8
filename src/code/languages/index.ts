import path from "node:path";
import { c, cpp } from "./c";
import { go } from "./go";
import { java } from "./java";
import { javascript, typescript } from "./javascript";
import type { Language } from "./language";
import { python } from "./python";
import { rust } from "./rust";
import { verilog } from "./verilog";

const LANGUAGES = [c, cpp, go, java, javascript, python, rust, typescript, verilog];

const BY_EXTENSION = new Map(
  LANGUAGES.flatMap((language) => language.extensions.map((extension) => [extension, language] as const)),
);

/** The language of a file, judged by its extension. */
export function languageOf(file: string): Language | undefined {
  return BY_EXTENSION.get(path.extname(file).slice(1).toLowerCase());
}
