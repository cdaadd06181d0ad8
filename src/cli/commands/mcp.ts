import type { Command } from "commander";
import { isUserError } from "../../protocol/errors";
import { EXIT } from "../exit-codes";
import { cancelOnSignals, toStderr } from "../invocation";
import type { CommonOptions } from "../options";
import { printable } from "../printable";
import { terminalHost } from "../terminal-host";

export function addMcp(program: Command): Command {
  return program
    .command("mcp")
    .description("serve the tools to another agent, over the Model Context Protocol on stdin and stdout")
    .action(async (options: CommonOptions) => {
      const { serveMcp } = await import("../mcp-server");
      try {
        await serveMcp(terminalHost(options), cancelOnSignals());
      } catch (error) {
        if (!isUserError(error)) throw error;
        toStderr(`faultline: ${printable(error.message)}\n`);
        process.exitCode = EXIT.error;
      }
    });
}
