import { SERVICES, type Service, serviceOf } from "../../protocol/providers";
import * as vscode from "../vscode";

const settings = () => vscode.workspace.getConfiguration("faultline");
const setting = (name: string): string => String(settings().get(name) ?? "").trim();

export type ModelChoice = Record<"model" | Service["urlSetting"], string>;

/** The settings' model and servers. With no model set, those that the environment gives the command line. */
export function modelChoice(): ModelChoice {
  const environment = setting("model") || !process.env.FAULTLINE_MODEL ? {} : process.env;
  const address = ({ urlSetting, urlVariable }: Service): string =>
    setting(urlSetting) || environment[urlVariable] || "";
  return {
    model: environment.FAULTLINE_MODEL ?? setting("model"),
    baseUrl: address(SERVICES.openai),
    anthropicBaseUrl: address(SERVICES.anthropic),
  };
}

/** The chat's model as `PROVIDER/NAME`, or undefined while it has none. */
export function chosenModel(): string | undefined {
  const model = setting("models.chat") || modelChoice().model;
  return model && model !== "none" ? model : undefined;
}

/** The name in SecretStorage of a server's key. Each server has its own, so that none is sent another's. */
export function secretName(provider: string, baseUrl: string): string {
  return `apiKey:${provider}:${baseUrl.replace(/\/+$/, "")}`;
}

/** The key that was saved for the chosen server, or else the environment's if that is meant for the same server. */
export async function chosenKey(secrets: vscode.SecretStorage, provider: string): Promise<string | undefined> {
  const service = serviceOf(provider);
  if (!service) return undefined;
  const name = secretName(provider, modelChoice()[service.urlSetting]);
  const isEnvironments = name === secretName(provider, process.env[service.urlVariable] ?? "");
  return (await secrets.get(name)) ?? (isEnvironments ? process.env[service.keyVariable] : undefined);
}

/** An empty value removes its setting. */
export async function saveSettings(values: Record<string, string>): Promise<void> {
  for (const [name, value] of Object.entries(values)) {
    await settings().update(name, value || undefined, vscode.ConfigurationTarget.Global);
  }
}
