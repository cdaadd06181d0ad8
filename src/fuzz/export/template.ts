import { readFileSync } from "node:fs";
import { assetPath } from "../../workspace/locations";
import { normaliseLineEnds } from "../../workspace/text";

/** A file of this folder's `templates/`, with each `{{name}}` filled in. */
export function exportTemplate(file: string, values: Readonly<Record<string, string>> = {}): string {
  const text = normaliseLineEnds(readFileSync(assetPath("src/fuzz/export/templates", file), "utf8"));
  return text.replace(/\{\{(\w+)\}\}/g, (placeholder, name: string) => values[name] ?? placeholder);
}
