import path from "node:path";
import { UserError } from "../../protocol/errors";
import { c } from "./c";
import { javascript } from "./javascript";
import type { Language } from "./language";
import { python } from "./python";

const LANGUAGES: readonly Language[] = [c, python, javascript];

/** The language of a file, by its extension. */
export function languageOf(file: string): Language {
  const language = LANGUAGES.find(({ extensions }) => extensions.includes(path.extname(file).toLowerCase()));
  if (language) return language;
  const supported = LANGUAGES.map(({ name, extensions }) => `${name} (${extensions.join(", ")})`).join(", ");
  throw new UserError(`${file} is not in a language that Faultline fuzzes. Name a file in ${supported}.`);
}
