import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import manifest from "../../package.json";
import { settingsSchema } from "../../src/protocol/settings";

const { commands, menus, configuration } = manifest.contributes;
const declared: Record<string, Record<string, unknown>> = configuration.properties;
const manual = readFileSync(new URL("../../docs/editor.md", import.meta.url), "utf8");

/** The schema's leaves by their dotted names, in the manifest's words. */
function leaves(schema: z.core.JSONSchema.JSONSchema, name: string): [string, object][] {
  if (schema.properties) {
    return Object.entries(schema.properties).flatMap(([key, child]) => leaves(Object(child), `${name}.${key}`));
  }
  const { description, maximum, ...rest } = schema;
  // zod gives every integer this maximum, which tells a user nothing.
  const limit = maximum === undefined || maximum === Number.MAX_SAFE_INTEGER ? {} : { maximum };
  return [[name, { ...rest, ...limit, markdownDescription: description }]];
}

describe("package.json", () => {
  it("declares the engine's settings, with their defaults, limits and descriptions", () => {
    const shared = Object.entries(declared).map(([name, { scope: _scope, order: _order, ...rest }]) => [name, rest]);
    const expected = leaves(z.toJSONSchema(settingsSchema, { io: "input" }), "faultline");
    expect(Object.fromEntries(shared)).toEqual(Object.fromEntries(expected));
  });

  it.each(["model", "baseUrl", "sandbox"])("keeps faultline.%s out of a repository's reach", (name) => {
    expect(declared[`faultline.${name}`]?.scope).toBe("machine");
  });

  it("puts only declared commands in menus", () => {
    const inMenus = Object.values(menus).flatMap((items) => items.map(({ command }) => command));
    expect(commands.map(({ command }) => command)).toEqual(expect.arrayContaining(inMenus));
  });

  it.each(commands)("has $command in the manual", ({ command, title }) => {
    expect(manual).toContain(`| ${title} | \`${command}\` |`);
  });
});
