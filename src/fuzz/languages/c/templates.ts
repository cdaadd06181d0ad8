import { assetPath } from "../../../workspace/locations";
import { fillTemplate } from "../common/template";
import type { Dialect } from "./dialect";

export function templatePath(file: string): string {
  return assetPath("src/fuzz/templates", file);
}

/** Reads a file in `templates/` and fills in each `{{name}}`. */
export function template(file: string, values: Readonly<Record<string, string>> = {}): string {
  return fillTemplate(templatePath(file), values);
}

/** The headers that belong beside a harness, by name. */
export function supportFiles(dialect: Dialect): Record<string, string> {
  const names = dialect === "c" ? ["faultline.h"] : ["faultline.h", "faultline.hpp"];
  return Object.fromEntries(names.map((name) => [name, template(name)]));
}
