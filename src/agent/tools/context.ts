import type { CodeIndex } from "../../code/code-index";
import type { Host } from "../../protocol/host";
import type { Workspace } from "../../workspace/workspace";

/** What the tools that read code need. Every agent's context has these. */
export interface CodeToolContext {
  workspace: Workspace;
  code: CodeIndex;
  host: Pick<Host, "ripgrepPath" | "callHierarchy">;
}
