import type { ModelMessage, ToolCall } from "./transcript";

/** The providers that are reached over HTTP: where each is by default, and where its key and address are given. */
export const SERVICES = {
  openai: {
    title: "OpenAI",
    url: "https://api.openai.com/v1",
    keyVariable: "OPENAI_API_KEY",
    urlVariable: "OPENAI_BASE_URL",
    urlSetting: "baseUrl",
  },
  anthropic: {
    title: "Anthropic",
    url: "https://api.anthropic.com",
    keyVariable: "ANTHROPIC_API_KEY",
    urlVariable: "ANTHROPIC_BASE_URL",
    urlSetting: "anthropicBaseUrl",
  },
} as const;
export type ServiceName = keyof typeof SERVICES;
export type Service = (typeof SERVICES)[ServiceName];

/** The provider whose models the editor itself offers. */
export const EDITOR_PROVIDER = "vscode";

export function serviceOf(provider: string): Service | undefined {
  return Object.hasOwn(SERVICES, provider) ? SERVICES[provider as ServiceName] : undefined;
}

/** A tool as a model sees it. `parameters` is a JSON Schema. */
export interface ToolDescription {
  name: string;
  description: string;
  parameters: Record<string, unknown>;
}

/** One of the editor's own models. A failure carries the `code` of VS Code's `LanguageModelError`, if it has one. */
export interface EditorModel {
  readonly contextTokens: number;
  send(
    messages: readonly ModelMessage[],
    tools: readonly ToolDescription[],
    signal: AbortSignal,
  ): AsyncIterable<{ text: string } | { call: ToolCall }>;
}
