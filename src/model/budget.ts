import type { Usage } from "../protocol/events";
import type { Settings } from "../protocol/settings";
import { type Model, ModelError } from "./model";

/** A model that refuses further requests once the run's `usage` has reached a limit. A limit of 0 is none. */
export function withBudget(model: Model, usage: Usage, budget: Settings["budget"]): Model {
  return {
    ...model,
    async generate(request, onDelta, signal) {
      const spent = (["requests", "tokens"] as const).find((kind) => budget[kind] > 0 && usage[kind] >= budget[kind]);
      if (!spent) return model.generate(request, onDelta, signal);
      throw new ModelError(
        "fatal",
        `This run has spent its budget of ${budget[spent].toLocaleString("en")} ${spent}. Resume it or ask again for a new one, or raise faultline.budget.${spent}.`,
      );
    },
  };
}
