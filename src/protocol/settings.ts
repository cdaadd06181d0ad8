import { z } from "zod";
import { UserError } from "./errors";
import { fuzzSettingsSchema } from "./fuzz";
import { verifySettingsSchema } from "./verify";

/** The settings under `faultline.*`. */
export const settingsSchema = z.object({
  model: z.string().default("").describe("The model, as `openai/NAME`, or `none` to work by rule alone."),
  baseUrl: z.string().default("").describe("The address of an OpenAI-compatible server. Empty for OpenAI itself."),
  contextTokens: z.number().int().min(2000).default(128_000).describe("The model's context window, in tokens."),
  sandbox: z.boolean().default(true).describe("Run harnesses and tests in a sandbox, where one works."),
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
  temperature?: number | undefined;
  maxTokens?: number | undefined;
  topP?: number | undefined;
}
