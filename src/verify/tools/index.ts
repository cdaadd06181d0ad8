import type { Tool } from "../../agent/tool";
import { hidesRtl } from "../files/access";
import type { Job } from "../job";
import type { Stage } from "../stages/stage";
import { checkTool } from "./check";
import { completeTool } from "./complete";
import { currentTipsTool } from "./current-tips";
import { editTextFileTool } from "./edit-text-file";
import { readTextFileTool } from "./read-text-file";
import { runTestCasesTool } from "./run-test-cases";
import { searchTextTool } from "./search-text";
import type { StageSession } from "./stage-session";
import { userTool } from "./user-tool";
import { writeTextFileTool } from "./write-text-file";

/** The built-in tools of the verification agent. */
export const STAGE_TOOLS: readonly Tool<StageSession>[] = [
  currentTipsTool,
  checkTool,
  completeTool,
  runTestCasesTool,
  readTextFileTool,
  writeTextFileTool,
  editTextFileTool,
  searchTextTool,
];

/** Where the RTL is hidden, nothing is offered that could run it or print it. */
export function toolsFor(job: Job, stage: Stage): Tool<StageSession>[] {
  if (hidesRtl(job, stage)) return STAGE_TOOLS.filter((tool) => tool !== runTestCasesTool);
  return allTools(job);
}

export function allTools(job: Job): Tool<StageSession>[] {
  return [...STAGE_TOOLS, ...job.flow.tools.map(userTool), ...(job.classTools ?? [])];
}
