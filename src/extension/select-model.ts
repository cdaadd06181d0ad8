import * as vscode from "vscode";
import type { App } from "../app/api";
import { CancelledError, isCancelled, messageOf, UserError } from "../protocol/errors";
import type { ModelConfig } from "../protocol/settings";
import { modelChoice, saveModelChoice, secretName } from "./model-settings";
import { plainLabel, plainMessage } from "./plain-text";

const PROVIDER = "openai";
const PROMPT = { title: "Select Model", ignoreFocusOut: true };

interface Source extends vscode.QuickPickItem {
  choice: "openai" | "server" | "none";
  usualAddress?: string;
}

const SOURCES: Source[] = [
  { choice: "openai", label: "OpenAI", description: "needs an API key" },
  { choice: "server", label: "Ollama", usualAddress: "http://localhost:11434/v1" },
  { choice: "server", label: "LM Studio", usualAddress: "http://localhost:1234/v1" },
  { choice: "server", label: "llama.cpp", usualAddress: "http://localhost:8080/v1" },
  { choice: "server", label: "Another server", description: "any that is compatible with OpenAI" },
  { choice: "none", label: "No model", description: "Fuzz and Verify work by rule; Chat is off" },
];

/** Escape at any step leaves everything as it was. */
async function answered<Answer>(question: Thenable<Answer | undefined>): Promise<Answer> {
  const answer = await question;
  if (answer === undefined) throw new CancelledError();
  return answer;
}

async function askAddress(source: Source): Promise<string> {
  const address = await answered(
    vscode.window.showInputBox({
      ...PROMPT,
      prompt: "The server's address, which usually ends in /v1.",
      value: source.usualAddress ?? modelChoice().baseUrl,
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
      validateInput: (text) => (required && !text.trim() ? "OpenAI needs a key." : undefined),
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

/** Asks for a server, a key and a model, and saves them once the model has made a tool call. */
export async function selectModel(app: App, secrets: vscode.SecretStorage): Promise<void> {
  const source = await answered(
    vscode.window.showQuickPick(SOURCES, { ...PROMPT, placeHolder: "Where is the model?" }),
  );
  if (source.choice === "none") return saveModelChoice("none", modelChoice().baseUrl);

  const baseUrl = source.choice === "server" ? await askAddress(source) : "";
  const secret = secretName(PROVIDER, baseUrl);
  const apiKey = await askKey(await secrets.get(secret), source.choice === "openai");
  const server = { model: `${PROVIDER}/`, baseUrl: baseUrl || undefined, apiKey: apiKey || undefined };
  const name = await askName(app, server);
  const model = `${PROVIDER}/${name}`;

  try {
    await whileWaiting(`Trying a tool call with ${name}`, (signal) => app.tryModel({ ...server, model }, signal));
  } catch (error) {
    if (isCancelled(error)) throw error;
    throw new UserError(`${name} was not selected. ${messageOf(error)}`, { action: "selectModel", cause: error });
  }
  await (apiKey ? secrets.store(secret, apiKey) : secrets.delete(secret));
  await saveModelChoice(model, baseUrl);
  void vscode.window.showInformationMessage(plainMessage(`Faultline now uses ${name}.`));
}
