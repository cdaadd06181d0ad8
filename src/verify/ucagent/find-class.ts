import { existsSync } from "node:fs";
import path, { posix } from "node:path";
import { z } from "zod";
import { readText } from "../../workspace/text";
import type { Workspace } from "../../workspace/workspace";

/** One of the user's Python classes. Paths are relative to the workspace. */
export const pythonClassSchema = z.object({
  /** `module.Class`. */
  target: z.string(),
  /** Where to import it from, besides Python's own path. */
  folders: z.array(z.string()),
  /** Its file, unless it is in an installed package. */
  script: z.string().optional(),
});
export type PythonClass = z.infer<typeof pythonClassSchema>;

const CLASS_NAME = /^([A-Za-z_]\w*\.)*[A-Za-z_]\w*$/;

/**
 * Finds `module.Class` beside the stage file, which is in `folder`, or else in the workspace or an installed package.
 * A bare `Class` must be in a file of the workspace that imports UCAgent. UCAgent's own classes are never found.
 */
export async function findClass(name: string, workspace: Workspace, folder: string): Promise<PythonClass | undefined> {
  if (!CLASS_NAME.test(name) || name.startsWith("ucagent.")) return undefined;
  const near = [...new Set([workspace.relative(folder), "."])];
  const files = (await workspace.listFiles())
    .filter((file) => file.endsWith(".py"))
    .sort((a, b) => a.split("/").length - b.split("/").length);

  if (name.includes(".")) {
    const module = name.split(".").slice(0, -1).join("/");
    for (const tail of [`${module}.py`, `${module}/__init__.py`]) {
      const beside = near.map((base) => posix.join(base, tail)).find((file) => existsSync(workspace.absolute(file)));
      const script = beside ?? files.find((file) => file.endsWith(`/${tail}`));
      if (script) return { target: name, folders: [script.slice(0, -tail.length) || ".", ...near], script };
    }
    return { target: name, folders: near };
  }

  const declaration = new RegExp(`^class ${name}\\(`, "m");
  for (const script of files) {
    const text = await readText(workspace.absolute(script)).catch(() => "");
    if (declaration.test(text) && /^(from|import) ucagent\b/m.test(text)) {
      return { target: `${path.basename(script, ".py")}.${name}`, folders: [posix.dirname(script), ...near], script };
    }
  }
  return undefined;
}
