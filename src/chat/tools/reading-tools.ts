import type { Tool } from "../../agent/tool";
import { chatCodeTools } from "../../agent/tools";
import type { RunContext } from "../../run/context";
import { extractXml } from "./extract-xml";

export type ReadingContext = Pick<RunContext, "workspace" | "code" | "host">;

/** The tools that only read, which an agent that is delegated to has too. */
export const readingTools: readonly Tool<ReadingContext>[] = [...chatCodeTools, extractXml].map((tool) => ({
  ...tool,
  readOnly: true,
}));
