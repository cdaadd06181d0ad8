import type { Delta } from "../model/model";
import type { Stream } from "../session/stream";

type Kind = "text" | "reasoning";

/** Streams one reply into its Parts: one for its reasoning and one for its text, in the order in which they begin. */
export class ReplyParts {
  private kinds: Kind[] = [];

  constructor(
    private readonly stream: Stream,
    private readonly key: string,
  ) {}

  show(delta: Delta): void {
    if (delta.type !== "restate") {
      this.add(delta.type, delta.text);
      return;
    }
    const before = this.kinds;
    this.kinds = [];
    this.add("reasoning", delta.reasoning);
    this.add("text", delta.text);
    for (const [slot, type] of before.entries()) {
      if (slot >= this.kinds.length) this.stream.put(this.keyOf(slot), { type, text: "" });
    }
  }

  private add(type: Kind, text: string): void {
    const slot = this.kinds.indexOf(type);
    if (slot >= 0) this.stream.append(this.keyOf(slot), text);
    else if (text.trim()) this.stream.put(this.keyOf(this.kinds.push(type) - 1), { type, text });
  }

  private keyOf(slot: number): string {
    return `${this.key}.reply${slot}`;
  }
}
