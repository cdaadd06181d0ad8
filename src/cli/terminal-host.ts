import { UserError } from "../protocol/errors";
import type { Host } from "../protocol/host";
import { parseSettings } from "../protocol/settings";
import type { CommonOptions } from "./options";
import { askOnTerminal } from "./terminal-approval";

type Group = Record<string, unknown>;

/** Sets one of the settings by its dotted name, reading the value as the type of the one that it replaces. */
function applyAssignment(settings: Group, name: string, text: string): void {
  const keys = name.replace(/^faultline\./, "").split(".");
  const last = keys.pop() ?? "";
  const group = keys.reduce<Group | undefined>((outer, key) => outer?.[key] as Group | undefined, settings);
  const type = group && Object.hasOwn(group, last) ? typeof group[last] : undefined;
  if (!group || !type || type === "object") {
    throw new UserError(`There is no setting "${name}". docs/settings.md lists them.`);
  }
  if (type === "number") group[last] = text === "" || Number.isNaN(Number(text)) ? text : Number(text);
  else group[last] = type === "boolean" && ["true", "false"].includes(text) ? text === "true" : text;
}

function contextTokens(): { contextTokens?: number } {
  const text = process.env.FAULTLINE_CONTEXT_TOKENS?.trim();
  if (!text) return {};
  try {
    return { contextTokens: parseSettings({ contextTokens: Number(text) }).contextTokens };
  } catch {
    throw new UserError(
      `FAULTLINE_CONTEXT_TOKENS is "${text}". Give the model's window as a whole number, 2000 or more.`,
    );
  }
}

function readSettings(options: CommonOptions): Group {
  const { FAULTLINE_MODEL: model, OPENAI_BASE_URL: baseUrl, ANTHROPIC_BASE_URL: anthropicBaseUrl } = process.env;
  const settings: Group = parseSettings({ model, baseUrl, anthropicBaseUrl, ...contextTokens() });
  for (const [name, text] of Object.entries(options.set ?? {})) applyAssignment(settings, name, text);
  return parseSettings({
    ...settings,
    model: options.model ?? settings.model,
    sandbox: options.sandbox && settings.sandbox,
  });
}

/** The command line as a Host: the current folder, flags and variables, and questions on the terminal. */
export function terminalHost(options: CommonOptions): Host {
  const settings = readSettings(options);
  return {
    roots: [process.cwd()],
    trusted: () => true,
    settings: () => settings,
    apiKey: async (provider) => process.env[`${provider.toUpperCase()}_API_KEY`],
    approve: async (request, signal) =>
      options.yes && request.kind !== "review" ? { answer: "approved" } : askOnTerminal(request, signal),
  };
}
