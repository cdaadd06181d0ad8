import { loadPrompt } from "../agent/prompts";
import type { Model } from "../model/model";
import { createModel, splitModelId } from "../model/providers";
import { UserError } from "../protocol/errors";
import type { Host } from "../protocol/host";
import type { ModelConfig, Settings } from "../protocol/settings";

export const NO_MODEL = "none";

/**
 * The model for a run, or undefined to work by rule. The user's settings come before a stage file's.
 * A key goes only to the server that it was given with: the user's never to one that a file names.
 */
export async function chooseModel(
  host: Host,
  settings: Settings,
  file: Partial<ModelConfig> | undefined,
  notify: (text: string) => void,
): Promise<Model | undefined> {
  const id = settings.model.trim() || file?.model;
  if (!id || id === NO_MODEL) return undefined;
  const usersUrl = settings.baseUrl.trim();
  const usersKey = (await host.apiKey(splitModelId(id).provider))?.trim();
  const connect = (baseUrl: string | undefined, apiKey: string | undefined): Model =>
    createModel({ ...file, model: id, baseUrl, apiKey }, settings.contextTokens);

  if (!file?.baseUrl || file.baseUrl === usersUrl) return connect(usersUrl, usersKey || file?.apiKey);
  if (usersUrl) return connect(usersUrl, usersKey);
  // A file can read the user's key from the environment, with `$(OPENAI_API_KEY)`.
  if (!usersKey || !file.apiKey?.includes(usersKey)) return connect(file.baseUrl, file.apiKey);
  notify(
    `Your key is not sent to ${file.baseUrl}, which only the stage file names. To allow it, give that address in OPENAI_BASE_URL or Select Model.`,
  );
  return connect(file.baseUrl, undefined);
}

/** Every mode works through tool calls, and some servers drop tools without a word. */
export async function tryModel(config: ModelConfig, settings: Settings, signal: AbortSignal): Promise<void> {
  const request = {
    system: loadPrompt("agent/trial"),
    messages: [{ role: "user" as const, text: "Ready?" }],
    tools: [{ name: "ready", description: "Say that you are ready.", parameters: { type: "object", properties: {} } }],
  };
  const { message } = await createModel(config, settings.contextTokens).generate(request, () => undefined, signal);
  if (message.calls.length > 0) return;
  throw new UserError(
    `${config.model} answered without calling the tool that it was asked to call. Choose a model that supports tools; llama.cpp's server needs --jinja for them.`,
  );
}
