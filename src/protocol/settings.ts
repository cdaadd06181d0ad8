import { z } from "zod";
import { UserError } from "./errors";
import { fuzzSettingsSchema } from "./fuzz";
import { searchSettingsSchema } from "./search";
import { verifySettingsSchema } from "./verify";

/** VS Code takes such a setting from the user alone, never from a repository. */
const USER_ONLY = { scope: "machine" };

function modelFor(mode: string) {
  return z.string().default("").describe(`The model for ${mode}, where it is not \`faultline.model\`.`).meta(USER_ONLY);
}

function limit(most: number, description: string) {
  return z.number().int().min(0).default(most).describe(`${description} 0 for no limit.`).meta(USER_ONLY);
}

/** The settings under `faultline.*`. */
export const settingsSchema = z.object({
  model: z
    .string()
    .default("")
    .describe("The model, as `openai/NAME`, `anthropic/NAME` or `vscode/VENDOR/ID`, or `none` to work by rule alone.")
    .meta(USER_ONLY),
  models: z.object({ fuzz: modelFor("Fuzz"), verify: modelFor("Verify"), chat: modelFor("Chat") }).prefault({}),
  baseUrl: z
    .string()
    .default("")
    .describe("The address of an OpenAI-compatible server. Empty for OpenAI itself.")
    .meta(USER_ONLY),
  openaiApi: z
    .enum(["auto", "chat", "responses"])
    .default("auto")
    .describe(
      "The API for `openai/NAME`. `auto` is Responses for OpenAI itself, and Chat Completions for other servers.",
    )
    .meta(USER_ONLY),
  anthropicBaseUrl: z
    .string()
    .default("")
    .describe("The address of a server with Anthropic's API. Empty for Anthropic itself.")
    .meta(USER_ONLY),
  contextTokens: z
    .number()
    .int()
    .min(2000)
    .default(128_000)
    .describe("The model's context window, in tokens.")
    .meta(USER_ONLY),
  budget: z
    .object({
      requests: limit(1000, "The most requests that a run or a chat turn makes of the model."),
      tokens: limit(50_000_000, "The tokens, in and out, after which a run or a chat turn asks no more."),
    })
    .prefault({}),
  sandbox: z.boolean().default(true).describe("Run harnesses and tests in a sandbox, where one works.").meta(USER_ONLY),
  mcpConfig: z
    .string()
    .default("")
    .describe("The file that lists your MCP servers, for the chat. Empty for `mcp.json` in `FAULTLINE_HOME`.")
    .meta(USER_ONLY),
  codeLens: z
    .boolean()
    .default(true)
    .describe("Show Fuzz or Verify, and the last result, above functions and modules in the editor."),
  search: searchSettingsSchema.prefault({}),
  fuzz: fuzzSettingsSchema.prefault({}),
  verify: verifySettingsSchema.prefault({}),
});
export type Settings = z.infer<typeof settingsSchema>;

export function parseSettings(input: unknown): Settings {
  const parsed = settingsSchema.safeParse(input);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map((issue) => `faultline.${issue.path.join(".")} (${issue.message})`);
  throw new UserError(`Correct or remove the setting ${problems.join(", ")}.`);
}

/** Everything needed to reach one model. */
export interface ModelConfig {
  /** `PROVIDER/NAME`. */
  model: string;
  baseUrl?: string | undefined;
  apiKey?: string | undefined;
  api?: Settings["openaiApi"] | undefined;
  temperature?: number | undefined;
  maxTokens?: number | undefined;
  topP?: number | undefined;
}
