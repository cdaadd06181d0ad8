import { existsSync, readdirSync, statSync } from "node:fs";
import path from "node:path";
import type { Workspace } from "../workspace/workspace";

/** A folder in UCAgent's layout: `README.md`, `{DUT}/`, perhaps `Guide_Doc/`, and output in `unity_test/`. */
export type UcagentLayout = { top: string; out: string; readme: string | undefined };

/** Recognises that layout where `source` is the folder itself, or the `{DUT}/` in it. */
export function findUcagentLayout(workspace: Workspace, source: string): UcagentLayout | undefined {
  const given = workspace.existing(source);
  if (!statSync(given).isDirectory()) return undefined;
  const has = (folder: string, name: string) => existsSync(path.join(folder, name));
  const isMarked = (folder: string) => has(folder, "Guide_Doc") || has(folder, "unity_test");
  const holdsDut = (folder: string) => [".v", ".sv"].some((suffix) => has(folder, path.basename(folder) + suffix));

  // Plenty of repositories have fifo/fifo.sv, so from inside `{DUT}/` only UCAgent's own folders tell.
  const isDut = given !== workspace.root && holdsDut(given) && isMarked(path.dirname(given));
  const base = isDut ? path.dirname(given) : given;
  const [dut, another] = isDut
    ? [given]
    : readdirSync(given)
        .map((name) => path.join(given, name))
        .filter(holdsDut);
  if (dut === undefined || another !== undefined || !(isMarked(base) || has(base, "README.md"))) return undefined;
  return {
    top: path.basename(dut),
    out: workspace.relative(path.join(base, "unity_test")),
    readme: has(base, "README.md") ? workspace.relative(path.join(base, "README.md")) : undefined,
  };
}
