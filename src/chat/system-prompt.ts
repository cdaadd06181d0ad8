import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import path from "node:path";
import { loadPrompt } from "../agent/prompts";
import { cutText } from "../session/stream";
import type { Workspace } from "../workspace/workspace";

const INSTRUCTIONS_FILE = "AGENTS.md";
const INSTRUCTIONS_LIMIT = 12_000;
const ENTRIES_LIMIT = 600;

/** What lies at the top of the workspace, which saves the model a first look round. */
async function topEntries(workspace: Workspace): Promise<string> {
  const entries = (await readdir(workspace.root, { withFileTypes: true }))
    .map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name))
    .filter((name) => !name.startsWith(".") && !workspace.isWithheld(path.join(workspace.root, name)))
    .sort()
    .join("\n");
  const shown = cutText(entries, ENTRIES_LIMIT);
  return (shown.length < entries.length ? `${shown}\n…` : shown).replaceAll("\n", ", ") || "nothing";
}

async function projectInstructions(workspace: Workspace, limit: number): Promise<string[]> {
  const file = path.join(workspace.root, INSTRUCTIONS_FILE);
  if (!existsSync(file)) return [];
  let text: string;
  try {
    text = (await workspace.readText(workspace.confine(file))).trim();
  } catch {
    // One that is withheld, leads outside or is not text gives no instructions.
    return [];
  }
  const shown = cutText(text, limit);
  const instructions = shown.length < text.length ? `${shown}\n[Cut here. read_file has the rest.]` : shown;
  return text ? [loadPrompt("chat/project", { instructions })] : [];
}

/** The system prompts of the chat, and of the agent that it delegates to. */
export async function systemPrompts(
  workspace: Workspace,
  contextTokens: number,
): Promise<{ chat: string; task: string }> {
  const reading = loadPrompt("chat/reading", {
    project: path.basename(workspace.root),
    entries: await topEntries(workspace),
  });
  const project = await projectInstructions(workspace, Math.min(INSTRUCTIONS_LIMIT, Math.floor(contextTokens / 2)));
  return {
    chat: [loadPrompt("chat/system", { reading }), ...project].join("\n\n"),
    task: loadPrompt("chat/task", { reading }),
  };
}
