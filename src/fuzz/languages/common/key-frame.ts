import type { Site } from "../language";

/** The frame that a crash is known by. Endless recursion stops at any of its functions, so the first by name stands for all. */
export function keyFrame<Frame extends Site>(frames: readonly Frame[], kind: string): Frame | undefined {
  if (kind !== "stack-overflow") return frames[0];
  const repeated = frames.filter((frame) => frames.filter((other) => other.function === frame.function).length > 2);
  return (
    repeated
      .toSorted((a, b) => a.function.localeCompare(b.function) || a.line - b.line)
      .find((frame, _, all) => all.filter((other) => other.line === frame.line).length > 2) ?? frames[0]
  );
}
