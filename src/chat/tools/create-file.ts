import { z } from "zod";
import { defineTool } from "../../agent/tool";
import { UserError } from "../../protocol/errors";
import { proposeEdit } from "../edits/propose-edit";
import type { Turn } from "../turn";

export const createFile = defineTool({
  name: "create_file",
  description: "Write a new file, once the user accepts it.",
  parameters: z.object({ path: z.string().min(1), content: z.string() }),
  run: ({ path, content }, turn: Turn, call) =>
    proposeEdit(turn, call, path, (text) => {
      if (text) throw new UserError(`${path} exists. Change it with edit_file.`);
      return content;
    }),
});
