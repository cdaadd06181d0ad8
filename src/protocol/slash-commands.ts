import { UserError } from "./errors";

/** What a message may begin with, in place of a question. */
export const SLASH_COMMANDS = {
  fuzz: { usage: "[FILE] [FUNCTION] [--time SECONDS]", description: "Fuzz a function" },
  verify: { usage: "[FILE] [MODULE]", description: "Verify a module" },
  fix: { usage: "[FINDING]", description: "Fix a finding, and prove it" },
  search: { usage: "WORDS", description: "Search the code" },
  undo: { usage: "", description: "Take back the last turn's edits" },
  compact: { usage: "", description: "Free room in the context" },
  permissions: { usage: "[reset]", description: "List what always or never runs" },
} as const;
export type SlashName = keyof typeof SLASH_COMMANDS;

const COMMAND = /^\s*\/([a-z]+)(?:\s+|$)/;

export function isSlashCommand(text: string): boolean {
  return Object.hasOwn(SLASH_COMMANDS, COMMAND.exec(text)?.[1] ?? "");
}

/** Undefined for a question, which may well begin with a path. */
export function parseSlashCommand(text: string): { name: SlashName; args: string } | undefined {
  const [lead, name] = COMMAND.exec(text) ?? [];
  if (lead === undefined) return undefined;
  if (isSlashCommand(text)) return { name: name as SlashName, args: text.slice(lead.length).trim() };
  const names = Object.keys(SLASH_COMMANDS).map((each) => `/${each}`);
  throw new UserError(`There is no command /${name}. Use one of ${names.join(", ")}.`);
}

/** The message that asks for a finding to be fixed. The name of its folder is enough. */
export function fixCommand(dir: string): string {
  return `/fix ${dir.replace(/^\.faultline\/findings\//, "")}`;
}
