/** With one of these set, LangChain uploads every graph step to LangSmith. The user's code must not go there. */
const UPLOADING = ["LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING", "LANGCHAIN_TRACING_V2"];
/** With this one it prints every step to stdout, in the middle of a JSON result. */
const PRINTING = "LANGCHAIN_VERBOSE";

export function keepTracingOff(): void {
  for (const name of [...UPLOADING, PRINTING]) delete process.env[name];
}
