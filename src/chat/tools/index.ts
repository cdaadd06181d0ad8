import type { Tool } from "../../agent/tool";
import type { Host } from "../../protocol/host";
import { needingPermission } from "../approvals/with-permission";
import type { Turn } from "../turn";
import { createFile } from "./create-file";
import { editFile } from "./edit-file";
import { fuzzFunction } from "./fuzz-function";
import { getDiagnostics } from "./get-diagnostics";
import { readingTools } from "./reading-tools";
import { replayFinding } from "./replay-finding";
import { runCommand } from "./run-command";
import { type Delegation, task } from "./task";
import { updatePlan } from "./update-plan";
import { verifyModule } from "./verify-module";

/** The tools that need no model, which `faultline tool` also runs. */
export function directTools(host: Host): Tool<Turn>[] {
  const editorTools = host.diagnostics ? [getDiagnostics] : [];
  return [...readingTools, ...editorTools, editFile, createFile, runCommand, fuzzFunction, verifyModule, replayFinding];
}

/** Every tool of a chat turn. `extra` are tools from outside Faultline, each of which needs the user's approval. */
export function chatTools(host: Host, extra: readonly Tool[]): Tool<Turn & Delegation>[] {
  return [...directTools(host), updatePlan, task, ...extra.map(needingPermission)];
}
