import type { HostMessage, HostMessageBody } from "../../protocol/webview";

/** About two frames. */
const GATHER_MS = 30;

/** Numbers the messages to the page, and joins a burst of tokens into one, since each crosses several processes. */
export class PageChannel {
  private sent = 0;
  private held: { partId: string; text: string; timer: NodeJS.Timeout } | undefined;

  constructor(private readonly deliver: (message: HostMessage) => void) {}

  post(body: HostMessageBody): void {
    if (body.type === "delta" && body.partId === this.held?.partId) {
      this.held.text += body.text;
      return;
    }
    this.flush();
    if (body.type !== "delta") this.deliver({ ...body, seq: ++this.sent });
    else this.held = { partId: body.partId, text: body.text, timer: setTimeout(() => this.flush(), GATHER_MS) };
  }

  private flush(): void {
    if (!this.held) return;
    const { partId, text, timer } = this.held;
    clearTimeout(timer);
    this.held = undefined;
    this.deliver({ type: "delta", partId, text, seq: ++this.sent });
  }
}
