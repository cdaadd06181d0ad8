import { readFileSync } from "node:fs";
import { assetPath } from "../workspace/locations";
import { normaliseLineEnds } from "../workspace/text";

/**
 * Reads `prompts/<name>.md` and fills in each `{{variable}}`. Values are put in once and never searched for
 * variables themselves.
 */
export function loadPrompt(name: string, variables: Readonly<Record<string, string | number>> = {}): string {
  return normaliseLineEnds(readFileSync(assetPath("prompts", `${name}.md`), "utf8"))
    .replace(/\{\{(\w+)\}\}/g, (_match, variable: string) => {
      const value = variables[variable];
      if (value === undefined) throw new Error(`The prompt ${name} needs a value for ${variable}.`);
      return String(value);
    })
    .trim();
}
