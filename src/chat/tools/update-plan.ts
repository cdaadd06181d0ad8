import { z } from "zod";
import { defineTool } from "../../agent/tool";
import { statusSchema } from "../../protocol/parts";
import { todoProgress } from "../../protocol/todos";
import type { Stream } from "../../session/stream";

const stepSchema = z.object({ content: z.string(), status: statusSchema });

export const updatePlan = defineTool({
  name: "update_plan",
  description: "Show the user your goal, todo list or progress. Each field that you give replaces the one before.",
  parameters: z.object({
    goal: z
      .object({ title: z.string(), description: z.string().default(""), status: statusSchema.default("in_progress") })
      .optional(),
    todos: z.array(stepSchema.extend({ children: z.array(stepSchema).optional() })).optional(),
    progress: z.object({ message: z.string(), current: z.number().min(0), total: z.number().positive() }).optional(),
  }),
  async run({ goal, todos, progress }, { stream }: { stream: Stream }) {
    if (!goal && !todos && !progress)
      return { success: false, summary: "Give at least one of goal, todos and progress." };
    if (goal) stream.put("goal", { type: "goal", ...goal });
    if (progress) stream.put("progress", { type: "progress", ...progress });
    if (!todos) return { success: true, summary: "Shown." };

    const items = todos.map(({ children, ...step }, index) => ({
      id: `${index + 1}`,
      ...step,
      ...(children && { children: children.map((child, place) => ({ id: `${index + 1}.${place + 1}`, ...child })) }),
    }));
    stream.put("todo", { type: "todo", items });
    const { done, total } = todoProgress(items);
    return { success: true, summary: `${done} of ${total} done.` };
  },
});
