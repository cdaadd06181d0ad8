import type { Tool } from "../tool";
import { callChain } from "./call-chain";
import type { CodeToolContext } from "./context";
import { findFile } from "./find-file";
import { grepFile } from "./grep-file";
import { readFile } from "./read-file";
import { semanticSearch } from "./semantic-search";

/** The read-only tools for finding one's way in a workspace. */
export const codeTools: Tool<CodeToolContext>[] = [semanticSearch, readFile, grepFile, findFile, callChain];
