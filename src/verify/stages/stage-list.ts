import { existsSync } from "node:fs";
import path from "node:path";
import { stringify } from "yaml";
import { readText } from "../../workspace/text";
import { isInside, realPath, type Workspace } from "../../workspace/workspace";
import { CHECKERS } from "../checkers";
import { humanChecker } from "../checkers/human";
import { isScript, scriptChecker } from "../checkers/script";
import { pythonClassChecker } from "../ucagent/checker";
import { findClass } from "../ucagent/find-class";
import { type CheckerKeys, stageSchema } from "./schema";
import type { CheckerUse, Resource, StageNode } from "./stage";
import type { KeyPath, YamlSource } from "./yaml-source";

/** The file that a stage list is written in. `folder` is absolute. */
export type Origin = { source: YamlSource; folder: string; workspace: Workspace };

/** Checks a `stage` list, down to each checker's arguments, and loads its guides and templates. */
export async function readStageList(items: unknown[], at: KeyPath, origin: Origin): Promise<StageNode[]> {
  const { source } = origin;
  const nodes: StageNode[] = [];
  for (const [index, item] of items.entries()) {
    const here = [...at, index];
    const keys = source.parse(stageSchema, item, here);
    if (keys.ignore) continue;
    if (nodes.some((node) => node.name === keys.name)) {
      throw source.errorAt(here, `an earlier stage in this list is also called "${keys.name}". Rename one.`);
    }
    const resources = (key: "guide" | "templates") =>
      Promise.all(keys[key].map((name, position) => readResource(name, [...here, key, position], origin)));
    const checkers = await Promise.all(
      keys.checker.map((checker, position) => readChecker(checker, [...here, "checker", position], origin)),
    );
    const wantsReview =
      keys.need_human_check || keys.checker.some((checker) => checker.args?.need_human_check === true);
    if (wantsReview && !checkers.some((checker) => checker.clss === humanChecker.name)) {
      checkers.push({ name: humanChecker.name, clss: humanChecker.name, args: {} });
    }
    nodes.push({
      name: keys.name,
      desc: keys.desc ?? keys.name,
      // YAML reads a line such as `- Note: be brief` as a map.
      task: keys.task.map((line) => (typeof line === "string" ? line : stringify(line, { lineWidth: 0 })).trim()),
      guides: await resources("guide"),
      templates: await resources("templates"),
      attach: keys.attach,
      referenceFiles: keys.reference_files,
      outputFiles: keys.output_files,
      restsOn: keys.rests_on,
      checkers,
      checkFirst: keys.check_first,
      hideRtl: keys.hide_rtl,
      skip: keys.skip,
      children: await readStageList(keys.stage ?? [], [...here, "stage"], origin),
    });
  }
  return nodes;
}

async function readChecker(keys: CheckerKeys, at: KeyPath, origin: Origin): Promise<CheckerUse> {
  const { name, args: given, extra_args: extra = {} } = keys;
  const clss = keys.clss.replace(/^ucagent\.checkers\.(\w+\.)?/, "");
  const { source, workspace, folder } = origin;
  const { need_human_check: _, ...args } = given ?? {};
  if (isScript(clss)) {
    const script = [workspace.root, folder].map((base) => path.resolve(base, clss)).find((file) => existsSync(file));
    if (!script) throw source.errorAt([...at, "clss"], `the checker script ${clss} does not exist. Check its path.`);
    const scriptArgs = { ...args, script: workspace.relative(script) };
    source.parse(scriptChecker.args, scriptArgs, [...at, "args"]);
    return { name: name ?? clss, clss: scriptChecker.name, args: scriptArgs };
  }
  const checker = CHECKERS.get(clss);
  if (!checker) {
    const own = await findClass(clss, workspace, folder);
    if (own) return { name: name ?? clss, clss: pythonClassChecker.name, args: { ...own, args, extra } };
    const known = [...CHECKERS.keys()].join(", ");
    throw source.errorAt(
      [...at, "clss"],
      `there is no checker "${clss}". Name a script of your own, or one of: ${known}.`,
    );
  }
  source.parse(checker.args, args, [...at, "args"]);
  return { name: name ?? clss, clss, args };
}

async function readResource(name: string, at: KeyPath, { source, folder, workspace }: Origin): Promise<Resource> {
  const file = realPath(path.resolve(folder, name));
  if (!existsSync(file)) throw source.errorAt(at, `${name} does not exist. The path is relative to the stage file.`);
  // Its text goes to the model.
  if (!(isInside(folder, file) || workspace.contains(file)) || workspace.isWithheld(file)) {
    throw source.errorAt(at, `${name} is outside the workspace or withheld from models. Put it beside the stage file.`);
  }
  return { name: path.basename(name), text: await readText(file, name) };
}
