import { readFileSync } from "node:fs";
import { assetPath } from "../../../workspace/locations";
import { normaliseLineEnds } from "../../../workspace/text";
import type { Dialect } from "./dialect";

export function templatePath(file: string): string {
  return assetPath("src/fuzz/templates", file);
}

/** Reads a file in `templates/` and fills in each `{{name}}`. Values are not searched for names themselves. */
export function template(file: string, values: Readonly<Record<string, string>> = {}): string {
  const text = normaliseLineEnds(readFileSync(templatePath(file), "utf8"));
  return text.replace(/\{\{(\w+)\}\}/g, (placeholder, name: string) => values[name] ?? placeholder);
}

/** The headers that belong beside a harness, by name. */
export function supportFiles(dialect: Dialect): Record<string, string> {
  const names = dialect === "c" ? ["faultline.h"] : ["faultline.h", "faultline.hpp"];
  return Object.fromEntries(names.map((name) => [name, template(name)]));
}
