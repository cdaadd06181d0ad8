import { callTool, describeTool } from "../agent/tool";
import { fuzzFunction } from "../chat/tools/fuzz-function";
import { readingTools } from "../chat/tools/reading-tools";
import { replayFinding } from "../chat/tools/replay-finding";
import { verifyModule } from "../chat/tools/verify-module";
import { messageOf } from "../protocol/errors";
import type { OfferedTool, Toolbox } from "../protocol/toolbox";
import { Stream } from "../session/stream";
import type { ChatApi } from "./chat";
import type { OutsideVerification } from "./outside-verification";
import type { Services } from "./runner";

/** The chat's tools that other agents are offered. They have their own for editing and for commands. */
const SHARED_TOOLS = [...readingTools, fuzzFunction, verifyModule, replayFinding];

export function sharedTools(): OfferedTool[] {
  return SHARED_TOOLS.map((tool) => ({ ...describeTool(tool), readOnly: Boolean(tool.readOnly) }));
}

export function createToolbox(services: Services, chat: Pick<ChatApi, "tool">): Toolbox {
  let verification: Promise<OutsideVerification> | undefined;
  const stageTools = async () => {
    verification ??= import("./outside-verification").then(
      ({ OutsideVerification }) => new OutsideVerification(services),
    );
    return (await verification).tools();
  };

  return {
    tools: async () => [
      ...sharedTools(),
      ...(await stageTools()).map((tool) => ({ ...describeTool(tool), readOnly: Boolean(tool.readOnly) })),
    ],
    async call(name, args, signal) {
      try {
        if (SHARED_TOOLS.some((tool) => tool.name === name))
          return await chat.tool(name, args, { signal, outside: true });
        // The verification shows its own Parts, so this session never reaches the disk.
        const session = services.store.create(name);
        const stream = new Stream(session, { runId: session.id, messageId: session.id });
        return await callTool(await stageTools(), { name, arguments: args }, undefined, { signal, stream });
      } catch (error) {
        signal.throwIfAborted();
        return { success: false, summary: messageOf(error) };
      }
    },
  };
}
