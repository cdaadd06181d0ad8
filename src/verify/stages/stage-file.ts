import { existsSync } from "node:fs";
import path from "node:path";
import type { ModelConfig } from "../../protocol/settings";
import { readText } from "../../workspace/text";
import { realPath, type Workspace } from "../../workspace/workspace";
import { findClass, type PythonClass } from "../ucagent/find-class";
import { expandEnvironment, revealKey } from "./environment";
import { type FileKeys, fileSchema, type ToolDeclaration } from "./schema";
import type { StageNode } from "./stage";
import { readStageList } from "./stage-list";
import { parseYaml, type YamlSource } from "./yaml-source";

/** What a stage file says, together with those that it includes. What none of them sets is absent. */
export type StageFile = {
  /** The files that were read, relative to the workspace. */
  files: string[];
  missionName?: string | undefined;
  systemPrompt?: string | undefined;
  stages?: StageNode[] | undefined;
  tools?: ToolDeclaration[] | undefined;
  pythonTools?: PythonClass[] | undefined;
  variables: Record<string, string>;
  modelType?: FileKeys["model_type"];
  openai: NonNullable<FileKeys["openai"]>;
  anthropic: NonNullable<FileKeys["anthropic"]>;
  /** Top-level keys that mean nothing to Faultline. */
  ignoredKeys: string[];
};

/** A misspelling of one of these would silently run another flow than the one that was written. */
const MISSPELLINGS: Record<string, string> = {
  stages: "stage",
  tool: "tools",
  includes: "include",
  missions: "mission",
};

/** Reads and checks a stage file. Every error names its file and line. `including` are the files that led here. */
export async function loadStageFile(workspace: Workspace, file: string, including: string[] = []): Promise<StageFile> {
  const absolute = realPath(workspace.existing(file));
  const name = workspace.contains(absolute) ? workspace.relative(absolute) : absolute;
  const folder = path.dirname(absolute);
  const source = parseYaml(expandEnvironment(await readText(absolute, name)), name);
  if (source.value == null)
    throw source.errorAt([], "the stage file is empty. Give it a `stage` list, or leave it out.");
  const keys = source.parse(fileSchema, source.value, []);

  const layers: StageFile[] = [];
  for (const [index, included] of keys.include.entries()) {
    const found = [folder, workspace.root].map((base) => path.resolve(base, included)).find((each) => existsSync(each));
    if (!found) throw source.errorAt(["include", index], `${included} does not exist. Check its path.`);
    if ([...including, absolute].includes(realPath(found))) {
      throw source.errorAt(["include", index], `${included} ends up including itself. Remove this entry.`);
    }
    layers.push(await loadStageFile(workspace, found, [...including, absolute]));
  }

  const classes = await Promise.all((keys.ex_tools ?? []).map((tool) => findClass(tool, workspace, folder)));
  const lacking = (keys.ex_tools ?? []).filter((_, index) => !classes[index]);
  const own: StageFile = {
    files: [workspace.relative(absolute)],
    missionName: keys.mission?.name,
    systemPrompt: keys.mission?.system_prompt ?? keys.mission?.prompt?.system,
    stages: keys.stage && (await readStageList(keys.stage, ["stage"], { source, folder, workspace })),
    tools: keys.tools,
    pythonTools: keys.ex_tools && classes.filter((found) => found !== undefined),
    variables: keys.template_overwrite ?? {},
    modelType: keys.model_type,
    openai: { ...keys.openai, openai_api_key: revealKey(keys.openai?.openai_api_key) },
    anthropic: { ...keys.anthropic, api_key: revealKey(keys.anthropic?.api_key) },
    ignoredKeys: [...ignoredKeys(source), ...lacking.map((tool) => `ex_tools: ${tool}`)],
  };
  return [...layers, own].reduce(overlay);
}

/** `top` over `base`: maps merge, and lists and single values replace. */
export function overlay(base: StageFile, top: StageFile): StageFile {
  return {
    ...base,
    ...withoutBlanks(top),
    files: [...base.files, ...top.files],
    variables: { ...base.variables, ...top.variables },
    openai: { ...base.openai, ...withoutBlanks(top.openai) },
    anthropic: { ...base.anthropic, ...withoutBlanks(top.anthropic) },
    ignoredKeys: [...new Set([...base.ignoredKeys, ...top.ignoredKeys])],
  };
}

/** The model that a stage file asks for, as far as it says. */
export function modelOf({ modelType, openai, anthropic }: StageFile): Partial<ModelConfig> | undefined {
  const provider = modelType ?? (anthropic.model && !openai.model_name ? "anthropic" : "openai");
  const config = withoutBlanks<Partial<ModelConfig>>(
    provider === "anthropic"
      ? { model: anthropic.model && `anthropic/${anthropic.model}`, apiKey: anthropic.api_key }
      : {
          model: openai.model_name && `openai/${openai.model_name}`,
          apiKey: openai.openai_api_key,
          baseUrl: openai.openai_api_base,
          temperature: openai.temperature,
          maxTokens: openai.max_tokens,
          topP: openai.top_p,
        },
  );
  return Object.keys(config).length > 0 ? config : undefined;
}

function ignoredKeys(source: YamlSource): string[] {
  const unknown = Object.keys(source.value as object).filter((key) => !Object.hasOwn(fileSchema.shape, key));
  for (const key of unknown) {
    const lower = key.toLowerCase();
    const meant = Object.hasOwn(fileSchema.shape, lower)
      ? lower
      : Object.hasOwn(MISSPELLINGS, lower) && MISSPELLINGS[lower];
    if (meant) throw source.errorAt([key], `"${key}" is not a key here. Write "${meant}".`);
  }
  return unknown;
}

function withoutBlanks<T extends object>(value: T): Partial<T> {
  return Object.fromEntries(
    Object.entries(value).filter(([, each]) => each !== undefined && each !== ""),
  ) as Partial<T>;
}
