import type { Delta } from "./model";

const OPEN = "<think>";
const CLOSE = "</think>";
/** A tag that closes nothing ends a thought only where it ends a line. Elsewhere the reply is speaking of it. */
const STRAY_CLOSE = /<\/think>[ \t]*\r?\n/;
const STRAY_CLOSE_REACH = 32;

/** The length of the longest start of `tag` that the text ends in. */
function partialTag(text: string, tag: string): number {
  for (let length = Math.min(tag.length - 1, text.length); length > 0; length--) {
    if (text.endsWith(tag.slice(0, length))) return length;
  }
  return 0;
}

/**
 * Gathers and streams a reply's text and reasoning. Qwen, GLM and others leave their reasoning in the text, between
 * `<think>` tags that may be split across chunks, opened by the chat template and so only closed, or never closed.
 */
export class ReplyText {
  private answer = "";
  private reasoning = "";
  /** Text that may be the start of a tag. */
  private held = "";
  /** The end of the answer, kept apart so that a long one is not searched again for each chunk. */
  private tail = "";
  private state: "starting" | "thinking" | "unsure" | "answering" = "starting";

  constructor(private readonly onDelta: (delta: Delta) => void) {}

  /** Reasoning that the server has already told from the text. */
  addReasoning(text: string): void {
    this.reasoning += text;
    if (text) this.onDelta({ type: "reasoning", text });
  }

  add(chunk: string): void {
    const text = this.held + chunk;
    this.held = "";
    if (this.state === "starting") this.start(text);
    else if (this.state === "thinking") this.think(text);
    else this.say(text);
  }

  /** The answer. A thought that was never closed holds it, unless the reply has calls or was cut short. */
  finish(answerExpected: boolean): string {
    const rest = this.held;
    this.held = "";
    if (this.state !== "thinking") this.say(rest);
    else if (answerExpected) this.restate("", this.reasoning + rest);
    else this.addReasoning(rest);
    if (this.state === "unsure" && this.tail.endsWith(CLOSE) && !answerExpected) this.say("\n");
    return this.answer;
  }

  /** Shows this in place of the answer so far. */
  replaceAnswer(text: string): void {
    this.restate(this.reasoning, text);
  }

  private start(text: string): void {
    const start = text.trimStart();
    if (start.startsWith(OPEN)) {
      this.state = "thinking";
      this.think(start.slice(OPEN.length));
    } else if (OPEN.startsWith(start)) this.held = text;
    else {
      this.state = this.reasoning ? "answering" : "unsure";
      this.say(text);
    }
  }

  private think(text: string): void {
    const end = text.indexOf(CLOSE);
    if (end < 0) {
      const certain = text.length - partialTag(text, CLOSE);
      this.held = text.slice(certain);
      this.addReasoning(text.slice(0, certain));
      return;
    }
    this.addReasoning(text.slice(0, end));
    this.state = "answering";
    this.say(text.slice(end + CLOSE.length));
  }

  private say(given: string): void {
    const text = this.answer || this.state === "unsure" ? given : given.trimStart();
    if (!text) return;
    this.answer += text;
    const recent = this.tail + text;
    this.tail = recent.slice(-STRAY_CLOSE_REACH);
    const stray = this.state === "unsure" && STRAY_CLOSE.test(recent) && STRAY_CLOSE.exec(this.answer);
    if (stray) {
      this.state = "answering";
      const thought = this.answer.slice(0, stray.index);
      if (!thought.includes(OPEN)) {
        this.restate(thought, this.answer.slice(stray.index + stray[0].length).trimStart());
        return;
      }
    }
    this.onDelta({ type: "text", text });
  }

  private restate(reasoning: string, text: string): void {
    this.reasoning = reasoning;
    this.answer = text;
    this.onDelta({ type: "restate", reasoning, text });
  }
}
