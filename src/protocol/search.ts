import { z } from "zod";

/** These decide what is downloaded and where code is sent, so a repository must not set them. */
const USER_ONLY = { scope: "machine" };

/** The settings under `faultline.search.*`. */
export const searchSettingsSchema = z.object({
  embeddings: z
    .enum(["ask", "local", "provider", "off"])
    .default("ask")
    .describe(
      "How search learns what code means. `local` runs a model on this machine, and downloads it (24 MB) if need be; `ask` does so once you agree. `provider` sends a digest of each definition to an embeddings endpoint. `off` ranks by words alone.",
    )
    .meta(USER_ONLY),
  modelFolder: z
    .string()
    .default("")
    .describe("A folder with an ONNX embedding model, to use in place of the download.")
    .meta(USER_ONLY),
  providerModel: z
    .string()
    .default("text-embedding-3-small")
    .describe("The embedding model to ask the provider for.")
    .meta(USER_ONLY),
  providerUrl: z
    .string()
    .default("")
    .describe("An OpenAI-compatible server for embeddings, which is sent no key. Empty for the chat model's server.")
    .meta(USER_ONLY),
  waitSeconds: z
    .number()
    .min(0)
    .max(3600)
    .default(8)
    .describe("How long a search may wait for embeddings before it answers with what there is."),
});

interface Count {
  done: number;
  total: number;
}

/** How many files are indexed, and how many of their passages are embedded. */
export interface IndexProgress {
  indexed: Count;
  embedded?: Count | undefined;
}

export interface IndexResult {
  files: number;
  /** How many of them this process has had to parse. */
  parsed: number;
  /** How many passages have a vector. Absent where there is no embedding model. */
  embedded?: number | undefined;
  skipped: string[];
}
