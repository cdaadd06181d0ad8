import { readFileSync } from "node:fs";
import { normaliseLineEnds } from "../../../workspace/text";

/** Reads a file and fills in each `{{name}}`. Values are not searched for names themselves. */
export function fillTemplate(file: string, values: Readonly<Record<string, string>> = {}): string {
  const text = normaliseLineEnds(readFileSync(file, "utf8"));
  return text.replace(/\{\{(\w+)\}\}/g, (placeholder, name: string) => values[name] ?? placeholder);
}
