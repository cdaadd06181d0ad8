import type { Tool } from "../../agent/tool";
import { messageOf } from "../../protocol/errors";
import { escapeMarkdown } from "../../protocol/markdown";
import type { RunContext } from "../../run/context";
import { redact } from "../../session/secrets";
import { listedServers, readServer } from "./config";
import type { Connection } from "./connection";

/** The user's own MCP servers. Each starts with the first turn that could use it, and is kept for later ones. */
export class McpServers {
  /** By name and entry, so that a changed entry is a new server. */
  private readonly open = new Map<string, Promise<Connection>>();

  /** A server that fails is reported, and the turn goes on without it. */
  async tools(run: RunContext): Promise<Tool[]> {
    if (!run.host.trusted()) return [];
    const report = (what: string) => (error: unknown) => {
      run.signal.throwIfAborted();
      run.stream.say(escapeMarkdown(`This turn goes without ${what}. ${redact(messageOf(error))}`), { kind: "notice" });
      return [];
    };
    const entries = await listedServers(run.settings.mcpConfig).then(Object.entries, report("your MCP servers"));
    const keys = entries.map((entry) => JSON.stringify(entry));
    await Promise.all([...this.open.keys()].filter((key) => !keys.includes(key)).map((key) => this.forget(key)));
    const lists = await Promise.all(
      entries.map(([name, entry]) => this.toolsOf(run, name, entry).catch(report(`the MCP server ${name}`))),
    );
    // Providers refuse two tools of one name, which shortening can make.
    return [...new Map(lists.flat().map((tool) => [tool.name, tool])).values()];
  }

  async close(): Promise<void> {
    await Promise.all([...this.open.keys()].map((key) => this.forget(key)));
  }

  private async toolsOf({ workspace: { root }, signal }: RunContext, name: string, entry: unknown): Promise<Tool[]> {
    const config = readServer(entry, root);
    const key = JSON.stringify([name, entry]);
    try {
      if ((await this.open.get(key))?.isOpen() === false) await this.forget(key);
      const connection =
        this.open.get(key) ?? import("./connection").then(({ connect }) => connect(name, config, root, signal));
      this.open.set(key, connection);
      return await (await connection).tools(signal);
    } catch (error) {
      await this.forget(key);
      throw error;
    }
  }

  private async forget(key: string): Promise<void> {
    const connection = this.open.get(key);
    this.open.delete(key);
    await connection?.then(
      ({ close }) => close(),
      () => undefined,
    );
  }
}
