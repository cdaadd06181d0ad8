import path from "node:path";
import { thisMachine } from "../../../process/toolchain/machine";
import { ensureInstalled } from "../../../process/toolchain/on-demand";
import { type PythonTools, searchPython } from "../../../process/toolchain/python";
import type { RunContext } from "../../../run/context";
import { assetPath } from "../../../workspace/locations";

const INSTALLED = /\/(?:site|dist)-packages\//;

/** The Python code of a workspace, and what runs it. Paths are absolute. */
export interface Project {
  run: RunContext;
  tools: PythonTools;
  files: string[];
  /** Where a harness that the user gave looks for its own imports. */
  harnessFolder: string | undefined;
}

export function templatePath(file: string): string {
  return assetPath("src/fuzz/languages/python/templates", file);
}

export function isInstalled(file: string): boolean {
  return INSTALLED.test(file);
}

export async function openProject(run: RunContext, file: string, harnessFolder: string | undefined): Promise<Project> {
  const { workspace, host, signal } = run;
  const project = { root: workspace.root, folder: path.dirname(file), chosen: run.settings.fuzz.python.trim() };
  const onInstall = (purpose: string) =>
    run.stream.put("install", { type: "text", text: `${purpose}.`, view: { kind: "notice" } });
  const [tools, listed] = await Promise.all([
    ensureInstalled(() => searchPython(thisMachine(), project), { host, signal, onInstall }),
    workspace.listFiles(),
  ]);
  const files = listed.filter((name) => name.endsWith(".py")).map((name) => path.resolve(workspace.root, name));
  const isOwn = (each: string) => !isInstalled(each) && !each.startsWith(workspace.statePath());
  return { run, tools, files: files.filter(isOwn), harnessFolder };
}
