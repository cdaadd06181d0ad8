import { z } from "zod";
import { defineTool } from "../../agent/tool";
import { UserError } from "../../protocol/errors";
import { proposeEdit } from "../edits/propose-edit";
import { replaceText } from "../edits/replace-text";
import type { Turn } from "../turn";

export const editFile = defineTool({
  name: "edit_file",
  description:
    "Replace text in a file, once the user accepts the diff. Each oldText must match exactly, and in one place unless all is set.",
  parameters: z.object({
    path: z.string().min(1),
    edits: z.array(z.object({ oldText: z.string().min(1), newText: z.string(), all: z.boolean().nullish() })).min(1),
  }),
  run: ({ path, edits }, turn: Turn, call) =>
    proposeEdit(turn, call, path, (text) => {
      if (text === undefined) throw new UserError(`${path} does not exist. Check the path, or use create_file.`);
      return replaceText(text, edits);
    }),
});
