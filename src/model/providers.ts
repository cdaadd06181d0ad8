import { UserError } from "../protocol/errors";
import { SERVICES, type ServiceName, serviceOf } from "../protocol/providers";
import type { ModelConfig } from "../protocol/settings";
import { type Connection, connect } from "./connection";
import type { Model, Provider } from "./model";

/** Each is loaded with its client when it is first used. */
const PROVIDERS: Record<ServiceName, (connection: Connection) => Promise<Provider>> = {
  openai: async (connection) => (await import("./openai/provider")).openai(connection),
  anthropic: async (connection) => (await import("./anthropic/provider")).anthropic(connection),
};

/** Splits `PROVIDER/NAME`. The name may hold slashes of its own. */
export function splitModelId(id: string): { provider: string; name: string } {
  const [provider = "", ...name] = id.split("/");
  return { provider, name: name.join("/") };
}

function unknownModel(id: string): UserError {
  return new UserError(
    `"${id}" names no model that Faultline can reach. Use openai/NAME, for OpenAI or any server compatible with it, anthropic/NAME, or none.`,
    { action: "selectModel" },
  );
}

/** Checks the configuration at once, and returns what opens its provider. */
function opener(config: ModelConfig): () => Promise<Provider> {
  const { provider, name } = splitModelId(config.model);
  if (!serviceOf(provider)) throw unknownModel(config.model);
  const service = provider as ServiceName;
  const connection = connect(SERVICES[service], name, config);
  return () => PROVIDERS[service](connection);
}

export function createModel(config: ModelConfig, contextTokens: number): Model {
  if (!splitModelId(config.model).name) throw unknownModel(config.model);
  const open = opener(config);
  let provider: Promise<Provider> | undefined;
  return {
    id: config.model,
    contextTokens,
    async generate(request, onDelta, signal) {
      provider ??= open();
      // A client ends a stream quietly on a cancel, or with an error of its own.
      return (await provider).generate(request, onDelta, signal).finally(() => signal.throwIfAborted());
    },
  };
}

/** The names of the models that a server offers. Only the provider of `config.model` matters. */
export async function listModels(config: ModelConfig): Promise<string[]> {
  return (await (await opener(config)()).list()).sort();
}
