import type { ChatCompletionCreateParamsStreaming as Body } from "openai/resources";
import { z } from "zod";
import { type Connection, LOOKUP_TIMEOUT_MS } from "../connection";
import { overflow } from "../failures";
import { modelTransport } from "../http";
import { ModelError } from "../model";

/** Few texts take fewer tokens than this gives, so a request that fits is not taken for one that was cut. */
const CHARACTERS_PER_TOKEN = 4;

const loadedModelsSchema = z.object({ models: z.array(z.object({ name: z.string(), context_length: z.number() })) });
const promptSchema = z.object({ prompt: z.string() });

/** Catches what Ollama and llama.cpp drop from a request without a word, by asking them once they have shown who they are. */
export class LocalServer {
  private readonly asked = new Set<"window" | "tools">();
  private windowTokens: number | undefined;

  constructor(private readonly connection: Connection) {}

  /** Ollama cuts a prompt that is longer than the window with which it loaded the model. */
  checkLength({ messages, tools }: Body): void {
    if (!this.windowTokens || JSON.stringify([messages, tools]).length / CHARACTERS_PER_TOKEN <= this.windowTokens)
      return;
    const said = `Ollama loaded it with a context length of ${this.windowTokens} and would cut the rest; OLLAMA_CONTEXT_LENGTH raises that`;
    throw overflow(said, this.connection.model);
  }

  /** To be called before each chunk of a reply is used. */
  async inspect(body: Body, response: Response, fingerprint: string | undefined, signal: AbortSignal): Promise<void> {
    if (fingerprint === "fp_ollama" && !this.asked.has("window")) {
      this.asked.add("window");
      const names = [body.model, `${body.model}:latest`];
      const loaded = await this.ask("api/ps", loadedModelsSchema, signal);
      this.windowTokens = loaded?.models.find(({ name }) => names.includes(name))?.context_length;
      this.checkLength(body);
    }
    if (body.tools && response.headers.get("server") === "llama.cpp" && !this.asked.has("tools")) {
      await this.checkTools(body, signal);
      this.asked.add("tools");
    }
  }

  /** llama.cpp leaves the tools out of the prompt when the chat template has no place for them. */
  private async checkTools({ model }: Body, signal: AbortSignal): Promise<void> {
    const name = "probe_for_tools";
    const tools = [
      { type: "function", function: { name, description: "", parameters: { type: "object", properties: {} } } },
    ];
    const messages = [{ role: "user", content: "Hello" }];
    const rendered = await this.ask("apply-template", promptSchema, signal, { model, messages, tools });
    if (!rendered || rendered.prompt.includes(name)) return;
    throw new ModelError(
      "fatal",
      `llama.cpp never shows ${this.connection.model} its tools, since the model's chat template has no place for them. Choose a model that supports tools, or start the server with --jinja and a --chat-template-file that does.`,
    );
  }

  /** Undefined where the server is too old to say. */
  private async ask<T>(
    route: string,
    schema: z.ZodType<T>,
    signal: AbortSignal,
    body?: object,
  ): Promise<T | undefined> {
    const { url, apiKey } = this.connection;
    try {
      const response = await modelTransport.fetch(`${url.replace(/\/v1$/, "")}/${route}`, {
        method: body ? "POST" : "GET",
        headers: { "content-type": "application/json", ...(apiKey && { authorization: `Bearer ${apiKey}` }) },
        body: JSON.stringify(body),
        signal: AbortSignal.any([signal, AbortSignal.timeout(LOOKUP_TIMEOUT_MS)]),
      });
      return schema.parse(await response.json());
    } catch {
      return undefined;
    }
  }
}
