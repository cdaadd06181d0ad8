/** LangChain uploads every graph step to LangSmith when one of these is set. The user's code must not go there. */
export function keepTracingOff(): void {
  for (const name of ["LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING", "LANGCHAIN_TRACING_V2"]) {
    delete process.env[name];
  }
}
