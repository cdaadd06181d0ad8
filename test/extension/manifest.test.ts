import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import manifest from "../../package.json";
import { SOURCE_KINDS } from "../../src/extension/source-kinds";
import { languageOf } from "../../src/fuzz/languages";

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

  it("offers Fuzz on the files of every language that it takes, and no others", () => {
    const { extensions } = SOURCE_KINDS.fuzz;
    const taken = new Set(extensions.flatMap((extension) => languageOf(`a.${extension}`).extensions));
    const condition = menus["editor/context"].find(({ command }) => command === "faultline.fuzzFunction")?.when ?? "";
    const inMenu = /resourceExtname =~ \/\^\\\.\((.*)\)/.exec(condition)?.[1]?.replaceAll("\\", "").split("|");
    expect(inMenu).toEqual(extensions);
    expect([...taken].sort()).toEqual(extensions.map((extension) => `.${extension}`).sort());
  });

  it("names a bundle that takes VS Code's API only once, to activate quickly", () => {
    const bundle = readFileSync(new URL(`../../${manifest.main}`, import.meta.url), "utf8");
    expect(bundle.match(/require\("vscode"\)/g)).toHaveLength(1);
  });

  it.each(commands)("has $command in the manual", ({ command, title }) => {
    expect(manual).toContain(`| ${title} | \`${command}\` |`);
  });
});
