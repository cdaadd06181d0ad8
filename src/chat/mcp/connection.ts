import path from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { type CallToolResult, CallToolResultSchema, type Tool as ListedTool } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { version } from "../../../package.json";
import type { Tool } from "../../agent/tool";
import { startService } from "../../process/service";
import { messageOf } from "../../protocol/errors";
import type { ServerConfig } from "./config";

/** Long enough for `npx` to fetch a server. */
const START_TIMEOUT_MS = 60_000;
const CALL_SILENCE_MS = 10 * 60_000;
const MAX_TOOLS = 100;
const MAX_DESCRIPTION = 2000;
/** The longest name that every provider takes. */
const MAX_NAME = 64;

export interface Connection {
  isOpen(): boolean;
  /** Asked afresh each turn, since a server may change them. */
  tools(signal: AbortSignal): Promise<Tool[]>;
  close(): Promise<void>;
}

function asText({ content, structuredContent }: CallToolResult): string {
  const pieces = content.map((piece) => {
    if (piece.type === "text") return piece.text;
    if (piece.type === "resource_link") return `${piece.name}: ${piece.uri}`;
    return piece.type === "resource" && "text" in piece.resource ? piece.resource.text : `[${piece.type}, not shown]`;
  });
  return pieces.join("\n") || JSON.stringify(structuredContent ?? "Done.");
}

function toTool(client: Client, server: string, { name, description = "", inputSchema }: ListedTool): Tool {
  const { id: _id, $schema: _dialect, ...schema } = inputSchema;
  return {
    name: `mcp_${server}_${name}`.replace(/[^\w-]/g, "_").slice(0, MAX_NAME),
    description: description.slice(0, MAX_DESCRIPTION),
    // The model is shown the server's schema, and the server checks the arguments against it.
    parameters: z.looseObject({}).meta(schema),
    async run(args, _context, { signal }) {
      const options = {
        signal: AbortSignal.any([signal]),
        timeout: CALL_SILENCE_MS,
        resetTimeoutOnProgress: true,
        onprogress: () => {},
      };
      const result = CallToolResultSchema.parse(await client.callTool({ name, arguments: args }, undefined, options));
      return { success: !result.isError, summary: asText(result) };
    },
  };
}

/** Starts or reaches one of the user's servers. */
export async function connect(
  name: string,
  config: ServerConfig,
  root: string,
  signal: AbortSignal,
): Promise<Connection> {
  const client = new Client({ name: "faultline", version });
  const service =
    "command" in config ? await startService({ ...config, cwd: path.resolve(root, config.cwd ?? "") }) : undefined;
  void service?.ended.then(() => client.close());
  const close = async (): Promise<void> => {
    await client.close();
    await service?.stop();
  };
  const options = (given: AbortSignal) => ({ signal: AbortSignal.any([given]), timeout: START_TIMEOUT_MS });

  try {
    // The SDK's client transport would start the program itself. Its server transport speaks over any two pipes.
    if (service) await client.connect(new StdioServerTransport(service.output, service.input), options(signal));
    else if ("url" in config) {
      const transport = new StreamableHTTPClientTransport(new URL(config.url), {
        requestInit: { headers: config.headers },
      });
      await client.connect(transport, options(signal));
    }
  } catch (error) {
    await close();
    throw new Error([messageOf(error), await service?.ended].filter(Boolean).join(". It said: "));
  }

  return {
    isOpen: () => client.transport !== undefined,
    async tools(given) {
      if (!client.getServerCapabilities()?.tools) return [];
      const listed: ListedTool[] = [];
      let cursor: string | undefined;
      do {
        const page = await client.listTools({ cursor }, options(given));
        listed.push(...page.tools);
        cursor = page.tools.length > 0 ? page.nextCursor : undefined;
        if (listed.length > MAX_TOOLS) throw new Error(`It offers more than ${MAX_TOOLS} tools, which is the limit.`);
      } while (cursor);
      return listed.map((tool) => toTool(client, name, tool));
    },
    close,
  };
}
