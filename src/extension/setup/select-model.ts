import type { App } from "../../app/api";
import { CancelledError, isCancelled, messageOf, UserError } from "../../protocol/errors";
import { EDITOR_PROVIDER, SERVICES, type ServiceName } from "../../protocol/providers";
import type { ModelConfig } from "../../protocol/settings";
import { editorModels } from "../host/editor-models";
import { modelChoice, saveSettings, secretName } from "../host/model-settings";
import { plainLabel, plainMessage } from "../plain-text";
import * as vscode from "../vscode";

const PROMPT = { title: "Select Model", ignoreFocusOut: true };

interface Server {
  provider: ServiceName;
  /** What to suggest as its address. The provider's own service has none to ask for. */
  address?: () => string;
}

/** A server to ask more about, or a model that is known already. */
type Source = vscode.QuickPickItem & ({ server: Server } | { model: string });

const compatible = (address: () => string): Server => ({ provider: "openai", address });

const SOURCES: Source[] = [
  { label: "OpenAI", description: "needs an API key", server: { provider: "openai" } },
  { label: "Anthropic", description: "needs an API key", server: { provider: "anthropic" } },
  { label: "Ollama", server: compatible(() => "http://localhost:11434/v1") },
  { label: "LM Studio", server: compatible(() => "http://localhost:1234/v1") },
  { label: "llama.cpp", server: compatible(() => "http://localhost:8080/v1") },
  {
    label: "Another server",
    description: "any that is compatible with OpenAI",
    server: compatible(() => modelChoice().baseUrl),
  },
  {
    label: "A gateway",
    description: "any with Anthropic's API",
    server: { provider: "anthropic", address: () => modelChoice().anthropicBaseUrl },
  },
  { label: "No model", description: "Fuzz and Verify work by rule; Chat is off", model: "none" },
];

async function sources(): Promise<Source[]> {
  const offered = [...(await editorModels())].map(([name, model]) => ({
    label: plainLabel(model.name),
    description: plainLabel(`in the editor, from ${model.vendor}`),
    model: `${EDITOR_PROVIDER}/${name}`,
  }));
  return [...offered, ...SOURCES];
}

/** Escape at any step leaves everything as it was. */
async function answered<Answer>(question: Thenable<Answer | undefined>): Promise<Answer> {
  const answer = await question;
  if (answer === undefined) throw new CancelledError();
  return answer;
}

async function askAddress(provider: ServiceName, value: string): Promise<string> {
  const address = await answered(
    vscode.window.showInputBox({
      ...PROMPT,
      prompt: `The server's address, which usually ends ${provider === "openai" ? "in" : "before"} /v1.`,
      value,
      validateInput: (text) =>
        /^\s*https?:\/\//i.test(text) && URL.canParse(text) ? undefined : "Enter an http:// or https:// address.",
    }),
  );
  return address.trim().replace(/\/+$/, "");
}

async function askKey(saved: string | undefined, required: boolean): Promise<string> {
  const key = await answered(
    vscode.window.showInputBox({
      ...PROMPT,
      prompt: "The API key. It is kept in VS Code's secret storage, and sent only to this server.",
      placeHolder: required ? "" : "Leave it empty if the server needs none",
      password: true,
      value: saved ?? "",
      validateInput: (text) => (required && !text.trim() ? "This provider needs a key." : undefined),
    }),
  );
  return key.trim();
}

/** Runs a request to the server under a notification whose Cancel button ends the wait. */
function whileWaiting<Result>(title: string, request: (signal: AbortSignal) => Promise<Result>): Thenable<Result> {
  const options = { location: vscode.ProgressLocation.Notification, title: plainMessage(title), cancellable: true };
  return vscode.window.withProgress(options, (_progress, token) => {
    const controller = new AbortController();
    return new Promise<Result>((resolve, reject) => {
      token.onCancellationRequested(() => {
        controller.abort(new CancelledError());
        reject(controller.signal.reason);
      });
      request(controller.signal).then(resolve, reject);
    });
  });
}

async function askName(app: App, server: ModelConfig): Promise<string> {
  let names: string[] = [];
  let problem = "The server lists no models.";
  try {
    names = await whileWaiting("Listing the models", () => app.listModels(server));
  } catch (error) {
    if (isCancelled(error)) throw error;
    // Some servers answer requests and yet list nothing, so the user may still know a name that works.
    problem = messageOf(error);
  }
  if (names.length > 0) {
    const items = names.toSorted().map((name) => ({ label: plainLabel(name), name }));
    const options = { ...PROMPT, placeHolder: "Choose a model that can call tools" };
    return (await answered(vscode.window.showQuickPick(items, options))).name;
  }
  const typed = vscode.window.showInputBox({
    ...PROMPT,
    prompt: plainMessage(`${problem} To try a model all the same, type its name.`),
    validateInput: (text) => (text.trim() ? undefined : "Enter a model's name."),
  });
  return (await answered(typed)).trim();
}

/** The trial also has VS Code ask for its consent to one of the editor's models, which must follow a user's action. */
async function tryModel(app: App, name: string, config: ModelConfig): Promise<void> {
  try {
    await whileWaiting(`Trying a tool call with ${name}`, (signal) => app.tryModel(config, signal));
  } catch (error) {
    if (isCancelled(error)) throw error;
    throw new UserError(`${name} was not selected. ${messageOf(error)}`, { action: "selectModel", cause: error });
  }
}

async function selectOnServer(app: App, secrets: vscode.SecretStorage, { provider, address }: Server): Promise<string> {
  const baseUrl = address ? await askAddress(provider, address()) : "";
  const secret = secretName(provider, baseUrl);
  const apiKey = await askKey(await secrets.get(secret), !address);
  const server = { model: `${provider}/`, baseUrl: baseUrl || undefined, apiKey: apiKey || undefined };
  const name = await askName(app, server);
  const model = `${provider}/${name}`;
  await tryModel(app, name, { ...server, model });
  await (apiKey ? secrets.store(secret, apiKey) : secrets.delete(secret));
  await saveSettings({ [SERVICES[provider].urlSetting]: baseUrl, model });
  return name;
}

/** Asks which model to use, and saves the choice once the model has made a tool call. */
export async function selectModel(app: App, secrets: vscode.SecretStorage): Promise<void> {
  const source = await answered(
    vscode.window.showQuickPick(sources(), { ...PROMPT, placeHolder: "Where is the model?" }),
  );
  let name = source.label;
  if ("server" in source) name = await selectOnServer(app, secrets, source.server);
  else if (source.model === "none") return saveSettings({ model: source.model });
  else {
    await tryModel(app, name, { model: source.model });
    await saveSettings({ model: source.model });
  }
  void vscode.window.showInformationMessage(plainMessage(`Faultline now uses ${name}.`));
}
