import type { EmbeddingHost } from "../../code/embedding/embedder";
import type { Tool } from "../tool";
import { callChain } from "./call-chain";
import type { CodeToolContext } from "./context";
import { findFile } from "./find-file";
import { grepFile } from "./grep-file";
import { readFile } from "./read-file";
import { semanticSearch, wordSearch } from "./semantic-search";

const others = [readFile, grepFile, findFile, callChain];

/** The read-only tools for finding one's way in a workspace, as Fuzz and Verify have them. */
export const codeTools: Tool<CodeToolContext>[] = [wordSearch, ...others];

/** The same tools, with a search that also ranks by meaning. */
export const chatCodeTools: Tool<CodeToolContext & { host: EmbeddingHost }>[] = [semanticSearch, ...others];
