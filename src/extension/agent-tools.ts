import { CancelledError } from "../protocol/errors";
import { codeBlock } from "../protocol/markdown";
import { EDITOR_TOOL_PREFIX, resultText } from "../protocol/toolbox";
import type { Engine } from "./engine";
import * as vscode from "./vscode";

/** The settings that the MCP server takes over from the editor. It gets no model and no key. */
const SHARED_SETTINGS = /^faultline\.(sandbox$|fuzz\.|verify\.|search\.)/;

interface Contributions {
  languageModelTools: { name: string; displayName: string; tags?: string[] }[];
  configuration: { properties: Record<string, { default: unknown }> };
}

function languageModelTool(
  engine: Engine,
  { name, displayName, tags }: Contributions["languageModelTools"][number],
): vscode.LanguageModelTool<object> {
  return {
    prepareInvocation({ input }) {
      if (tags?.includes("read-only")) return { invocationMessage: displayName };
      const message = new vscode.MarkdownString(
        `This builds and runs the workspace's code.\n\n${codeBlock(JSON.stringify(input, null, 2), "json")}`,
      );
      return { invocationMessage: displayName, confirmationMessages: { title: displayName, message } };
    },
    async invoke({ input }, token) {
      const controller = new AbortController();
      const listener = token.onCancellationRequested(() => controller.abort(new CancelledError()));
      try {
        const toolbox = (await engine.app()).toolbox();
        const result = await toolbox.call(
          name.slice(EDITOR_TOOL_PREFIX.length),
          JSON.stringify(input),
          controller.signal,
        );
        if (!result.success) throw new Error(result.summary);
        return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(resultText(result))]);
      } finally {
        listener.dispose();
      }
    },
  };
}

/** `faultline mcp` for the first folder, under the editor's own Node. The command line trusts any folder, so this must. */
function mcpServers({ extensionPath, packageJSON }: vscode.Extension<unknown>): vscode.McpStdioServerDefinition[] {
  const folder = vscode.workspace.workspaceFolders?.[0];
  if (!folder || !vscode.workspace.isTrusted) return [];
  const { configuration }: Contributions = packageJSON.contributes;
  const flags = Object.entries(configuration.properties).flatMap(([name, declared]) => {
    const value = vscode.workspace.getConfiguration().get(name);
    return SHARED_SETTINGS.test(name) && typeof value !== "object" && value !== declared.default
      ? ["--set", `${name}=${value}`]
      : [];
  });
  const args = [
    vscode.Uri.joinPath(vscode.Uri.file(extensionPath), "dist", "cli.js").fsPath,
    "mcp",
    "--model",
    "none",
    ...flags,
  ];
  const server = new vscode.McpStdioServerDefinition(
    "Faultline",
    process.execPath,
    args,
    { ELECTRON_RUN_AS_NODE: "1" },
    packageJSON.version,
  );
  server.cwd = folder.uri;
  return [server];
}

/** Offers Faultline to the editor's own agents. Forks of VS Code may lack either API. */
export function registerAgentTools({ extension }: vscode.ExtensionContext, engine: Engine): vscode.Disposable {
  const { languageModelTools }: Contributions = extension.packageJSON.contributes;
  const changed = new vscode.EventEmitter<void>();
  const registrations = [
    ...languageModelTools.map((tool) => vscode.lm?.registerTool?.(tool.name, languageModelTool(engine, tool))),
    vscode.lm?.registerMcpServerDefinitionProvider?.("faultline", {
      onDidChangeMcpServerDefinitions: changed.event,
      provideMcpServerDefinitions: () => mcpServers(extension),
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(() => changed.fire()),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("faultline") && changed.fire()),
    changed,
  ];
  return vscode.Disposable.from(...registrations.filter((registration) => registration !== undefined));
}
