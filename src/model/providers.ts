import { UserError } from "../protocol/errors";
import type { ModelConfig } from "../protocol/settings";
import type { Model } from "./model";
import { chatCompletionsModel, listChatCompletionsModels } from "./openai/chat-completions";

interface Provider {
  create(name: string, config: ModelConfig, contextTokens: number): Model;
  list(config: ModelConfig): Promise<string[]>;
}

const PROVIDERS = new Map<string, Provider>([
  ["openai", { create: chatCompletionsModel, list: listChatCompletionsModels }],
]);

/** Splits `PROVIDER/NAME`. The name may hold slashes of its own. */
export function splitModelId(id: string): { provider: string; name: string } {
  const [provider = "", ...name] = id.split("/");
  return { provider, name: name.join("/") };
}

function unknownModel(id: string): UserError {
  return new UserError(
    `"${id}" names no model that Faultline can reach. Use openai/NAME, for OpenAI or any server compatible with it, or none.`,
    { action: "selectModel" },
  );
}

export function createModel(config: ModelConfig, contextTokens: number): Model {
  const { provider, name } = splitModelId(config.model);
  const found = PROVIDERS.get(provider);
  if (!found || !name) throw unknownModel(config.model);
  return found.create(name, config, contextTokens);
}

/** The names of the models that a server offers. Only the provider of `config.model` matters. */
export function listModels(config: ModelConfig): Promise<string[]> {
  const found = PROVIDERS.get(splitModelId(config.model).provider);
  return found ? found.list(config) : Promise.reject(unknownModel(config.model));
}
