// The parts of the manifest and the manual that are made from the source.
import { readFileSync } from "node:fs";
import { z } from "zod";
import { sharedTools } from "../src/app/toolbox";
import { createProgram } from "../src/cli/program";
import { settingsSchema } from "../src/protocol/settings";
import { EDITOR_TOOL_PREFIX } from "../src/protocol/toolbox";
import { assetPath } from "../src/workspace/locations";
import { stageFileSchema } from "./stage-schema";

type Schema = z.core.JSONSchema.JSONSchema;

/** The schema's leaves, by their dotted names. */
function leaves({ properties = {} }: Schema, prefix = ""): [string, Schema][] {
  return Object.entries(properties).flatMap(([name, child]): [string, Schema][] => {
    const schema: Schema = Object(child);
    return schema.properties ? leaves(schema, `${prefix}${name}.`) : [[`${prefix}${name}`, schema]];
  });
}

const settings = leaves(z.toJSONSchema(settingsSchema, { io: "input" }));

/** The tools that VS Code offers its own agents, which can read and search files already. */
const EDITOR_TOOLS: Record<string, string> = {
  fuzz_function: "Fuzz a Function",
  verify_module: "Verify a Module",
  replay_finding: "Replay a Finding",
  call_chain: "Trace Calls",
  semantic_search: "Search Code by Meaning",
};

function editorTools(): object[] {
  return sharedTools()
    .filter(({ name }) => name in EDITOR_TOOLS)
    .map(({ name, description, parameters, readOnly }) => ({
      name: `${EDITOR_TOOL_PREFIX}${name}`,
      toolReferenceName: name,
      displayName: EDITOR_TOOLS[name],
      modelDescription: description,
      canBeReferencedInPrompt: true,
      tags: readOnly ? ["read-only"] : [],
      inputSchema: parameters,
    }));
}

function withContributions(manifestText: string): string {
  const manifest = JSON.parse(manifestText);
  const entries = settings.map(([name, { description, maximum, ...rest }], order) => {
    // zod gives every integer this maximum, which tells a user nothing.
    const limit = maximum === Number.MAX_SAFE_INTEGER ? undefined : maximum;
    return [`faultline.${name}`, { ...rest, maximum: limit, markdownDescription: description, order }];
  });
  manifest.contributes.configuration.properties = Object.fromEntries(entries);
  manifest.contributes.languageModelTools = editorTools();
  return `${JSON.stringify(manifest, null, 2)}\n`;
}

function settingRows(): string[][] {
  return settings.map(([name, schema]) => [
    `\`${name}\``,
    `\`${JSON.stringify(schema.default)}\``,
    schema.description ?? "",
  ]);
}

function flagRows(): string[][] {
  const { commands } = createProgram();
  const isCommon = (flags: string): boolean =>
    commands.every(({ options }) => options.some((option) => option.flags === flags));
  const rows = commands.flatMap((command, index) =>
    command.options.flatMap(({ flags, description, argChoices }) => {
      if (isCommon(flags) && index > 0) return [];
      const flag = flags.replace(/<(.*)>/, (_match, value: string) => value.toUpperCase());
      const choices = argChoices ? `: ${argChoices.map((choice) => `\`${choice}\``).join(", ")}` : "";
      const meaning = description.replace(/^./, (first) => first.toUpperCase()).replaceAll("<", "\\<");
      return [[isCommon(flags) ? "all" : `\`${command.name()}\``, `\`${flag}\``, `${meaning}${choices}`]];
    }),
  );
  return rows.sort(([a], [b]) => Number(b === "all") - Number(a === "all"));
}

/** Replaces the rows of the Markdown table that has these headings. */
function withTable(page: string, headings: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |\n`;
  const head = `${line(headings)}|${"---|".repeat(headings.length)}\n`;
  const [before, after] = page.split(head);
  if (after === undefined) throw new Error(`There is no table with the headings ${headings.join(", ")}.`);
  return `${before}${head}${rows.map(line).join("")}${after.replace(/^(\|.*\n)*/, "")}`;
}

/** What each file should hold, by its path in the repository. */
export function referenceFiles(): Record<string, string> {
  const read = (file: string): string => readFileSync(assetPath(file), "utf8");
  return {
    "package.json": withContributions(read("package.json")),
    "docs/settings.md": withTable(read("docs/settings.md"), ["Name", "Default", "Meaning"], settingRows()),
    "docs/cli.md": withTable(read("docs/cli.md"), ["Command", "Flag", "Meaning"], flagRows()),
    "syntaxes/stage-file.schema.json": stageFileSchema(read("docs/stages.md")),
  };
}
