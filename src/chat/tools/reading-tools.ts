import type { Tool } from "../../agent/tool";
import { codeTools } from "../../agent/tools";
import type { RunContext } from "../../run/context";
import { extractXml } from "./extract-xml";

export type ReadingContext = Pick<RunContext, "workspace" | "code" | "host">;

/** The tools that only read and need no model, which `faultline tool` also runs. */
export const readingTools: readonly Tool<ReadingContext>[] = [...codeTools, extractXml];
