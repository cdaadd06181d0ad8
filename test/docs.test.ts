import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { createProgram } from "../src/cli/program";
import { settingsSchema } from "../src/protocol/settings";

const ROOT = path.resolve(import.meta.dirname, "..");
const read = (file: string) => readFileSync(path.join(ROOT, file), "utf8");
const PAGES = [
  "README.md",
  ...readdirSync(path.join(ROOT, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
];

interface Schema {
  properties?: Record<string, Schema>;
  default?: unknown;
  description?: string;
}

function settingRows({ properties = {} }: Schema, prefix = ""): string[] {
  return Object.entries(properties).flatMap(([name, schema]) =>
    schema.properties
      ? settingRows(schema, `${prefix}${name}.`)
      : `| \`${prefix}${name}\` | \`${JSON.stringify(schema.default)}\` | ${schema.description} |`,
  );
}

test("docs/settings.md lists the settings as the source defines them", async () => {
  const page = read("docs/settings.md");
  const rows = settingRows(z.toJSONSchema(settingsSchema) as Schema);
  // `vitest --update` rewrites the table.
  await expect(`${page.slice(0, page.indexOf("|---|\n"))}|---|\n${rows.join("\n")}\n`).toMatchFileSnapshot(
    "../docs/settings.md",
  );
});

test("docs/cli.md lists each flag, and no other", () => {
  const flags = createProgram().commands.flatMap((command) => command.options.map((option) => option.long));
  const documented = [...read("docs/cli.md").matchAll(/^\| \S+ \| `(--[\w-]+)/gm)].map((match) => match[1]);
  expect(new Set(documented)).toEqual(new Set(flags));
});

test.each(PAGES)("%s links to and names only files that exist", (page) => {
  const text = read(page);
  const links = [...text.matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map((match) =>
    path.join(path.dirname(page), match[1] ?? ""),
  );
  const named = [...text.matchAll(/`((?:src\/\w+\/|scripts\/|stages\/|prompts\/|examples\/)[\w./-]*)`/g)].map(
    (match) => match[1] ?? "",
  );
  expect([...links, ...named].filter((file) => !existsSync(path.join(ROOT, file)))).toEqual([]);
});
