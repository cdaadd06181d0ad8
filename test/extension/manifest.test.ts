import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import manifest from "../../package.json";

const { commands, menus, configuration } = manifest.contributes;
const declared: Record<string, Record<string, unknown>> = configuration.properties;
const manual = readFileSync(new URL("../../docs/editor.md", import.meta.url), "utf8");

describe("package.json", () => {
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
