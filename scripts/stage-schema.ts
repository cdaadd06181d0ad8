// The JSON Schema of a stage file, for editors. It is made from the zod schemas that load one.
import { z } from "zod";
import { CHECKERS } from "../src/verify/checkers";
import { fileSchema, stageSchema } from "../src/verify/stages/schema";

type Schema = Record<string, unknown> & { properties?: Record<string, Schema> };

/** A value of each JSON type, with which to ask a schema what else it takes. */
const PROBES = { string: ["1", "true"], number: [1], boolean: [true], null: [null] };

/** zod describes only what a preprocessor hands on: a list, though its only item or nothing would do. */
function widen(schema: z.core.$ZodType, json: Schema): void {
  const takes = (value: unknown) => z.safeParse(schema, value).success;
  if (schema instanceof z.ZodObject) {
    json.required = Object.keys(schema.shape).filter((key) => !z.safeParse(schema.shape[key], undefined).success);
  }
  if (!(schema instanceof z.ZodPipe && schema.in instanceof z.ZodTransform && json.type)) return;
  if (json.type === "array" && Array.isArray(z.parse(schema.in, "item"))) {
    json.anyOf = [{ type: ["array", "null"], items: json.items }, json.items];
    delete json.type;
    delete json.items;
    return;
  }
  const more = Object.entries(PROBES).flatMap(([type, values]) => (values.some(takes) ? type : []));
  json.type = [...new Set([json.type, ...more].flat())];
  if (json.const !== undefined) json.enum = [json.const];
  delete json.const;
  if (Array.isArray(json.enum) && takes(null)) json.enum = [...json.enum, null];
}

function convert(schema: z.ZodType): Schema {
  const { $schema: _dialect, ...json } = z.toJSONSchema(schema, {
    io: "input",
    target: "draft-7",
    unrepresentable: "any",
    override: ({ zodSchema, jsonSchema }) => widen(zodSchema, jsonSchema as Schema),
  });
  return json as Schema;
}

/** The second cell of each row of the manual's table under a heading, by each name in the row's first. */
function meanings(manual: string, heading: string): Map<string, string> {
  const section = manual.split(`\n## ${heading}\n`)[1]?.split("\n## ")[0] ?? "";
  const rows = [...section.matchAll(/^\| (`.+?) \| (.+?) \|/gm)];
  return new Map(
    rows.flatMap(([, names = "", meaning = ""]) =>
      [...names.matchAll(/`(\w+)`/g)].map(([, name = ""]) => [name, meaning.replace(/\[(.+?)\]\(.+?\)/g, "$1")]),
    ),
  );
}

function described(json: Schema, texts: Map<string, string>): Schema {
  const entries = Object.entries(json.properties ?? {});
  const properties = entries.map(([key, value]) => [key, { ...value, markdownDescription: texts.get(key) }]);
  return { ...json, properties: Object.fromEntries(properties) };
}

/** A checker, with the built-in names to complete, and the arguments of each. */
function checkerEntry(texts: Map<string, string>): Schema {
  const entry = convert(stageSchema.shape.checker.out.element);
  const documented = [...CHECKERS.values()].filter(({ name }) => texts.has(name));
  const names = documented.map(({ name }) => ({ const: name, markdownDescription: `Passes when ${texts.get(name)}` }));
  const allOf = documented.map(({ name, args }) => {
    const json = convert(args);
    const properties = { ...json.properties, need_human_check: { type: "boolean" } };
    return {
      if: { required: ["clss"], properties: { clss: { const: name } } },
      // biome-ignore lint/suspicious/noThenProperty: JSON Schema's keyword
      then: { properties: { args: { ...json, type: ["object", "null"], properties } } },
    };
  });
  return { ...entry, properties: { ...entry.properties, clss: { anyOf: [...names, { type: "string" }] } }, allOf };
}

/** `manual` is docs/stages.md, whose tables give the text that an editor shows on hover. */
export function stageFileSchema(manual: string): string {
  const withStages = ({ properties, ...rest }: Schema): Schema => ({
    ...rest,
    properties: { ...properties, stage: { ...properties?.stage, items: { $ref: "#/definitions/stage" } } },
  });
  const stage = withStages(convert(stageSchema));
  const checker = { $ref: "#/definitions/checker" };
  stage.properties = {
    ...stage.properties,
    checker: { anyOf: [{ type: ["array", "null"], items: checker }, checker] },
  };
  const schema = {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "Faultline stage file",
    ...described(withStages(convert(fileSchema)), meanings(manual, "Top level")),
    definitions: {
      stage: described(stage, meanings(manual, "A stage")),
      checker: checkerEntry(meanings(manual, "Checkers")),
    },
  };
  return `${JSON.stringify(schema, null, 2)}\n`;
}
