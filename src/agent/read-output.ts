import { z } from "zod";
import type { Session } from "../session/session";
import { cutText, readToolOutput } from "../session/stream";
import { defineTool, type Tool } from "./tool";

/** Room for the line that says where the next page starts. */
const FOOTER_LENGTH = 160;

/** Tells a model how to get the output that it was not sent. */
export function outputHint(outputId: string, offset: number): string {
  return `[More: read_output ${JSON.stringify({ id: outputId, offset })}]`;
}

/** Pages through the whole output of an earlier call in `session`. */
export function readOutputTool(session: Session, pageLength: number): Tool {
  return defineTool({
    name: "read_output",
    description: "Read more of an earlier tool result that ended in a [More: ...] line.",
    parameters: z.object({ id: z.string(), offset: z.number().int().nonnegative().default(0) }),
    readOnly: true,
    async run({ id, offset }) {
      const output = (await readToolOutput(session, id))?.details;
      if (output === undefined) return { success: false, summary: `No output has the id "${id}". Run the tool again.` };
      if (offset > output.length) {
        return { success: false, summary: `That output has ${output.length} characters. Use a smaller offset.` };
      }
      const page = cutText(output.slice(offset), pageLength - FOOTER_LENGTH);
      const next = offset + page.length;
      return { success: true, summary: next < output.length ? `${page}\n${outputHint(id, next)}` : page };
    },
  });
}
