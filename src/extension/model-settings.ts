import * as vscode from "vscode";

const settings = () => vscode.workspace.getConfiguration("faultline");

/** The settings' model and server. With no model set, those that the environment gives the command line. */
export function modelChoice(): { model: string; baseUrl: string } {
  const model = String(settings().get("model") ?? "").trim();
  const baseUrl = String(settings().get("baseUrl") ?? "").trim();
  const { FAULTLINE_MODEL, OPENAI_BASE_URL = "" } = process.env;
  if (model || !FAULTLINE_MODEL) return { model, baseUrl };
  return { model: FAULTLINE_MODEL, baseUrl: baseUrl || OPENAI_BASE_URL };
}

/** The model as `PROVIDER/NAME`, or undefined while Faultline works by rule alone. */
export function chosenModel(): string | undefined {
  const { model } = modelChoice();
  return model && model !== "none" ? model : undefined;
}

/** The name in SecretStorage of a server's key. Each server has its own, so that none is sent another's. */
export function secretName(provider: string, baseUrl: string): string {
  return `apiKey:${provider}:${baseUrl.replace(/\/+$/, "")}`;
}

/** The key that was saved for the chosen server, or else the environment's if that is meant for the same server. */
export async function chosenKey(secrets: vscode.SecretStorage, provider: string): Promise<string | undefined> {
  const name = secretName(provider, modelChoice().baseUrl);
  const { OPENAI_API_KEY, OPENAI_BASE_URL = "" } = process.env;
  return (await secrets.get(name)) ?? (name === secretName("openai", OPENAI_BASE_URL) ? OPENAI_API_KEY : undefined);
}

export async function saveModelChoice(model: string, baseUrl: string): Promise<void> {
  await settings().update("baseUrl", baseUrl || undefined, vscode.ConfigurationTarget.Global);
  await settings().update("model", model, vscode.ConfigurationTarget.Global);
}
