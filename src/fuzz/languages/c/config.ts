import { existsSync } from "node:fs";
import { parse } from "yaml";
import { z } from "zod";
import { messageOf, UserError } from "../../../protocol/errors";
import { readText } from "../../../workspace/text";
import type { Workspace } from "../../../workspace/workspace";

/** One value may be written without its list, and a key with nothing after it is an empty list. */
const list = z.preprocess(
  (value) => (typeof value === "string" ? [value] : (value ?? [])),
  z.array(z.string().trim().min(1)),
);
const schema = z.strictObject({
  version: z.literal(1).optional(),
  includes: list,
  defines: list,
  sources: list,
  libraries: list,
  suppressions: list,
});

/** `.faultline/config.yaml`, for what inference gets wrong. Paths are absolute. */
export type ProjectConfig = z.infer<typeof schema>;

export async function readConfig(workspace: Workspace): Promise<ProjectConfig> {
  const file = workspace.statePath("config.yaml");
  const name = workspace.relative(file);
  const text = existsSync(file) ? await readText(file, name) : "";
  let value: unknown;
  try {
    value = parse(text) ?? {};
  } catch (error) {
    throw new UserError(
      `${name} is not valid YAML: ${messageOf(error).split("\n")[0]?.replace(/:$/, "")}. Correct it.`,
    );
  }
  const parsed = schema.safeParse(value);
  if (!parsed.success) {
    const problems = parsed.error.issues.map(({ path, message }) => [...path, message].join(": ")).join("; ");
    throw new UserError(
      `${name}: ${problems}. It takes lists named includes, defines, sources, libraries and suppressions.`,
    );
  }

  const existing = (key: string) => (entry: string) => {
    const absolute = workspace.absolute(entry.replaceAll("\\", "/"));
    if (existsSync(absolute)) return absolute;
    throw new UserError(
      `${name} lists ${entry} under ${key}, but it does not exist. Paths are relative to the workspace.`,
    );
  };
  const { includes, sources } = parsed.data;
  return { ...parsed.data, includes: includes.map(existing("includes")), sources: sources.map(existing("sources")) };
}
