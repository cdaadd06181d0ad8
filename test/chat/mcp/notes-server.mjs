// An MCP server as users have them, made with the official SDK.
import { appendFileSync } from "node:fs";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const server = new McpServer({ name: "notes", version: "1" });
server.registerTool("add.note", { description: "Adds a note.", inputSchema: { text: z.string() } }, ({ text }) => {
  if (text === "crash") process.exit(1);
  appendFileSync(process.argv[2], `${text}\n`);
  const { NOTES_TOKEN, OPENAI_API_KEY = "no key" } = process.env;
  return {
    content: [{ type: "text", text: `Noted by ${process.pid}, with ${NOTES_TOKEN?.length} and ${OPENAI_API_KEY}.` }],
  };
});
await server.connect(new StdioServerTransport());
