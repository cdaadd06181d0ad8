import type { Outcome } from "../protocol/findings";

export const EXIT = { clean: 0, bug: 1, error: 2, inconclusive: 3, cancelled: 130 } as const satisfies Record<
  Outcome | "error" | "cancelled",
  number
>;
