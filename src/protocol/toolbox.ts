import type { ToolResult } from "./parts";
import type { ToolDescription } from "./providers";

/** Characters of a result that an outside agent is sent. */
const RESULT_LIMIT = 24_000;

/** A tool as it is offered to an agent outside Faultline. */
export interface OfferedTool extends ToolDescription {
  readOnly: boolean;
}

/** Faultline's tools for one outside agent, which may have one verification open at a time. */
export interface Toolbox {
  /** An open verification may add tools from its stage file. */
  tools(): Promise<OfferedTool[]>;
  /** `args` is JSON. Whatever goes wrong is a failed result, but for a cancel. */
  call(name: string, args: string, signal: AbortSignal): Promise<ToolResult>;
}

/** The names under which VS Code offers tools to its own agents start with this. */
export const EDITOR_TOOL_PREFIX = "faultline_";

/** What an outside agent reads of a result. It has no `read_output`, so it gets the details too. */
export function resultText({ summary, details = summary }: ToolResult): string {
  if (details.length <= RESULT_LIMIT) return details;
  return `${summary.slice(0, RESULT_LIMIT)}\n[There is more. Ask for less at a time.]`;
}
