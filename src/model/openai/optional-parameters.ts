import OpenAI from "openai";

/** Parameters that a request can do without, each with what a server's refusal of it says. */
const REFUSALS: Record<string, RegExp> = {
  temperature: /\btemperature\b/,
  top_p: /\btop_p\b/,
  stream_options: /\bstream_options\b/,
  max_tokens: /\bmax_completion_tokens\b/,
  reasoning: /\breasoning\.(summary|effort)\b|'reasoning'|reasoning summar/i,
  include: /encrypted[ _]content is not supported|^include\b/i,
};

/**
 * Sends requests without the parameters that this model has refused. No list says which those are: reasoning models
 * refuse `temperature` and `max_tokens`, others refuse `reasoning`, and some servers `stream_options`.
 */
export class OptionalParameters {
  private readonly refused = new Set<string>();

  async send<Body extends object, Result>(wanted: Body, request: (body: Body) => Promise<Result>): Promise<Result> {
    for (;;) {
      const entries = Object.entries(wanted).flatMap(([name, value]) => {
        if (value === undefined) return [];
        if (!this.refused.has(name)) return [[name, value]];
        return name === "max_tokens" ? [["max_completion_tokens", value]] : [];
      });
      try {
        return await request(Object.fromEntries(entries));
      } catch (error) {
        const isBadRequest = error instanceof OpenAI.APIError && (error.status === 400 || error.status === 422);
        const blamed =
          isBadRequest && entries.find(([name]) => REFUSALS[name]?.test(`${error.param ?? ""} ${error.message}`));
        if (!blamed) throw error;
        this.refused.add(blamed[0]);
      }
    }
  }
}
