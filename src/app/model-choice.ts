import { loadPrompt } from "../agent/prompts";
import { editorModel } from "../model/editor";
import type { Model } from "../model/model";
import { createModel, splitModelId } from "../model/providers";
import { UserError } from "../protocol/errors";
import type { Host } from "../protocol/host";
import { EDITOR_PROVIDER, serviceOf } from "../protocol/providers";
import { type ModelConfig, parseSettings, type Settings } from "../protocol/settings";
import { holdsEnvironmentSecret, rememberSecret } from "../session/secrets";

export const NO_MODEL = "none";

async function openModel(host: Host, settings: Settings, config: ModelConfig): Promise<Model> {
  rememberSecret(config.apiKey);
  const { provider, name } = splitModelId(config.model);
  if (provider !== EDITOR_PROVIDER) return createModel({ ...config, api: settings.openaiApi }, settings.contextTokens);
  const offered = await host.editorModel?.(name);
  if (offered) return editorModel(config.model, offered, settings.contextTokens);
  const fix = host.editorModel
    ? "Sign in to the extension that provides it, or choose another with Select Model."
    : "It works only inside VS Code. Here, give --model openai/NAME or anthropic/NAME.";
  throw new UserError(`${config.model} is not among the editor's models. ${fix}`, { action: "selectModel" });
}

/**
 * The model for a run, or undefined to work by rule. The user's settings come before a stage file's.
 * A key goes only to the server that it was given with: the user's never to one that a file names.
 */
export async function chooseModel(
  host: Host,
  settings: Settings,
  stageFile: Partial<ModelConfig> | undefined,
  notify: (text: string) => void,
): Promise<Model | undefined> {
  const id = settings.model.trim() || stageFile?.model;
  if (!id || id === NO_MODEL) return undefined;
  const { provider } = splitModelId(id);
  const service = serviceOf(provider);
  if (!service) return openModel(host, settings, { model: id });
  // A file's address, key and limits are for the provider that it names.
  const file = !stageFile?.model || stageFile.model.startsWith(`${provider}/`) ? stageFile : undefined;
  const usersUrl = settings[service.urlSetting].trim();
  const usersKey = (await host.apiKey(provider))?.trim();
  const connect = (baseUrl: string | undefined, apiKey: string | undefined): Promise<Model> =>
    openModel(host, settings, { ...file, model: id, baseUrl, apiKey });

  if (!file?.baseUrl || file.baseUrl === usersUrl || provider !== "openai")
    return connect(usersUrl, usersKey || file?.apiKey);
  if (usersUrl) return connect(usersUrl, usersKey);
  // A file can read the user's keys from the environment, with `$(OPENAI_API_KEY: )`.
  const { apiKey = "" } = file;
  if (!(usersKey && apiKey.includes(usersKey)) && !holdsEnvironmentSecret(apiKey))
    return connect(file.baseUrl, file.apiKey);
  notify(
    `Your key is not sent to ${file.baseUrl}, which only the stage file names. To allow it, give that address in OPENAI_BASE_URL or Select Model.`,
  );
  return connect(file.baseUrl, undefined);
}

/** Every mode works through tool calls, and some servers drop tools without a word. */
export async function tryModel(host: Host, config: ModelConfig, signal: AbortSignal): Promise<void> {
  const request = {
    system: loadPrompt("agent/trial"),
    messages: [{ role: "user" as const, text: "Ready?" }],
    tools: [{ name: "ready", description: "Say that you are ready.", parameters: { type: "object", properties: {} } }],
  };
  const model = await openModel(host, parseSettings(host.settings()), config);
  const { message } = await model.generate(request, () => undefined, signal);
  if (message.calls.length > 0) return;
  throw new UserError(
    `${config.model} answered without calling the tool that it was asked to call. Choose a model that supports tools; llama.cpp's server needs --jinja for them.`,
  );
}
