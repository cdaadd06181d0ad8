import { assetPath } from "../../workspace/locations";
import { fillTemplate } from "../languages/common/template";

/** A file of this folder's `templates/`, filled in. */
export function exportTemplate(file: string, values?: Readonly<Record<string, string>>): string {
  return fillTemplate(assetPath("src/fuzz/export/templates", file), values);
}
