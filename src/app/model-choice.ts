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
  fromFile: Partial<ModelConfig> = {},
): Promise<Model | undefined> {
  const id = settings.model.trim() || fromFile.model;
  if (!id || id === NO_MODEL) return undefined;
  const baseUrl = settings.baseUrl.trim() || fromFile.baseUrl;
  const usersServer = Boolean(settings.baseUrl.trim()) || !fromFile.baseUrl;
  const filesServer = !fromFile.baseUrl || fromFile.baseUrl === baseUrl;
  const usersKey = usersServer ? (await host.apiKey(splitModelId(id).provider))?.trim() : undefined;
  const apiKey = usersKey || (filesServer ? fromFile.apiKey : undefined);
  return createModel({ ...fromFile, model: id, baseUrl, apiKey }, settings.contextTokens);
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
