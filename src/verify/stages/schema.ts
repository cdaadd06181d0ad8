import { z } from "zod";

/** Lets a key be left empty, as in `checker:` with nothing after it. */
function optional<T extends z.ZodType>(schema: T) {
  return z.preprocess((value) => value ?? undefined, schema.optional());
}

/** A list, which may be left empty or written as its only item. */
export function listOf<T extends z.ZodType>(item: T) {
  return z.preprocess((value) => (Array.isArray(value) ? value : value == null ? [] : [value]), z.array(item));
}

/** Text. YAML reads `name: 1` as a number, which its author did not mean. */
export const text = z.preprocess(
  (value) => (typeof value === "number" || typeof value === "boolean" ? String(value) : value),
  z.string(),
);

/** A boolean, also as `not true`, which is what `not $(NAME: true)` becomes. */
const flag = z.preprocess(
  (value) => {
    const [, not, word] = (typeof value === "string" && /^(not\s+)?(true|false|yes|no)$/i.exec(value.trim())) || [];
    return word === undefined ? (value ?? false) : /true|yes/i.test(word) === (not === undefined);
  },
  z.boolean({ error: "expected true or false" }),
);

const name = text.pipe(z.string().trim().min(1, "must not be empty"));

const checkerSchema = z.strictObject({
  name: optional(name),
  clss: name,
  args: optional(z.record(z.string(), z.unknown())),
  extra_args: optional(z.record(z.string(), z.unknown())),
});

export type CheckerKeys = z.infer<typeof checkerSchema>;

/** One stage. Its children are checked one by one, so that each knows its line. */
export const stageSchema = z.strictObject({
  name,
  desc: optional(text),
  task: listOf(z.unknown()),
  guide: listOf(name),
  templates: listOf(name),
  attach: listOf(name),
  reference_files: listOf(name),
  output_files: listOf(name),
  rests_on: listOf(name).optional(),
  checker: listOf(checkerSchema),
  check_first: flag,
  hide_rtl: flag,
  need_human_check: flag,
  skip: flag,
  ignore: flag,
  stage: optional(z.array(z.unknown())),
});

const toolSchema = z.strictObject({
  name: z.string().regex(/^[A-Za-z][\w-]{0,63}$/, "must be letters, digits, - and _"),
  description: name,
  cmd: name,
  parameters: optional(z.record(z.string().regex(/^[A-Za-z]\w*$/), text)),
  timeout: optional(z.number().positive()),
});

/** A tool of the user's own: a command that the agent may run. */
export type ToolDeclaration = z.infer<typeof toolSchema>;

const number = z.preprocess((value) => (typeof value === "string" && value.trim() ? Number(value) : value), z.number());

/** The top level of a stage file. Other tools keep their own keys there, so unknown ones are not errors. */
export const fileSchema = z.object({
  version: optional(z.literal(1, { error: "this Faultline reads version 1 only" })),
  include: listOf(name),
  template_overwrite: optional(z.record(z.string(), text)),
  mission: optional(
    z.strictObject({
      name: optional(text),
      system_prompt: optional(text),
      prompt: optional(z.object({ system: optional(text) })),
    }),
  ),
  stage: optional(z.array(z.unknown()).min(1, "must list at least one stage")),
  tools: optional(z.array(toolSchema)),
  ex_tools: optional(listOf(name)),
  model_type: optional(z.enum(["openai", "anthropic"])),
  openai: optional(
    z.object({
      openai_api_key: optional(text),
      openai_api_base: optional(text),
      model_name: optional(text),
      temperature: optional(number),
      max_tokens: optional(number.pipe(z.int().positive())),
      top_p: optional(number),
    }),
  ),
  anthropic: optional(z.object({ api_key: optional(text), model: optional(text) })),
});

export type FileKeys = z.infer<typeof fileSchema>;
