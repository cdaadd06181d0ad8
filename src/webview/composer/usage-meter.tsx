import type { ContextUse } from "../../protocol/events";
import { compact } from "../numbers";

/** Compaction begins at 80. */
const NEARLY_FULL_PERCENT = 70;

/** The tokens that the session has used, and how full the model's window is. */
export function UsageMeter({ tokens, context }: { tokens: number; context: ContextUse | undefined }) {
  if (tokens === 0 && !context) return <span class="usage" />;
  const percent = context ? Math.min(100, Math.ceil((100 * context.tokens) / context.window)) : 0;
  const room = context ? `, about ${context.tokens.toLocaleString()} of ${context.window.toLocaleString()} tokens` : "";
  const words = `${tokens.toLocaleString()} tokens used. The context is ${percent}% full${room}.`;
  return (
    <span class="usage" role="img" aria-label={words} title={words}>
      {`${compact(tokens)} tokens · `}
      <span class={percent >= NEARLY_FULL_PERCENT ? "full" : undefined}>{`${percent}% full`}</span>
    </span>
  );
}
