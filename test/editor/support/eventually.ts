import { expect } from "vitest";
import { PATIENCE_MS } from "./code-server";

/** Like `expect`, but looks again until the expectation holds. */
export const eventually = <Value>(look: () => Value) => expect.poll(look, { timeout: PATIENCE_MS, interval: 200 });
