import { readFileSync } from "node:fs";
import { assetPath } from "../../../workspace/locations";
import { normaliseLineEnds } from "../../../workspace/text";

/** Reads a file in `templates/` and fills in each `{{name}}`. Values are not searched for names themselves. */
export function template(file: string, values: Readonly<Record<string, string>> = {}): string {
  const text = normaliseLineEnds(readFileSync(assetPath("src/fuzz/templates", file), "utf8"));
  return text.replace(/\{\{(\w+)\}\}/g, (placeholder, name: string) => values[name] ?? placeholder);
}
