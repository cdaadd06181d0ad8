import * as vscode from "vscode";
import { messageOf } from "../protocol/errors";
import type { ToolResult } from "../protocol/parts";
import { type Draft, type HostMessageBody, type PageMessage, parsePageMessage } from "../protocol/webview";
import { chatPage } from "./chat-page";
import type { Conversation } from "./conversation";
import type { Engine } from "./engine";
import { chosenModel } from "./model-settings";
import { openLocation } from "./open-location";
import { reportError } from "./report-error";
import { requireFolder } from "./workspace-guards";

/** The host's end of the sidebar page. */
export class ChatView implements vscode.WebviewViewProvider {
  private view: vscode.WebviewView | undefined;
  /** False until the page's first `ping`: what is posted earlier would reach nobody. */
  private listening = false;
  private sent = 0;
  private heldCompose: HostMessageBody | undefined;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly engine: Engine,
    private readonly conversation: Conversation,
  ) {
    conversation.failed.listen(reportError);
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    const { conversation, extensionUri } = this;
    this.view = view;
    view.webview.options = {
      enableScripts: true,
      localResourceRoots: ["dist", "media"].map((folder) => vscode.Uri.joinPath(extensionUri, folder)),
    };
    view.webview.html = chatPage(view.webview, extensionUri);

    const subscriptions = vscode.Disposable.from(
      view.webview.onDidReceiveMessage((input: unknown) => {
        const message = parsePageMessage(input);
        if (message) this.receive(message).catch(reportError);
      }),
      conversation.events.listen((event) => this.post(event)),
      conversation.replaced.listen(() => this.postEverything()),
      conversation.resumableChanged.listen(() => this.postSetup()),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration("faultline.model")) this.postSetup();
      }),
    );
    view.onDidDispose(() => {
      subscriptions.dispose();
      this.view = undefined;
      this.listening = false;
    });
  }

  /** Brings the view into sight. One that is already open does not take the keyboard from the editor. */
  async reveal(): Promise<void> {
    if (this.view) this.view.show(true);
    else await vscode.commands.executeCommand("faultline.chat.focus");
  }

  /** Puts the cursor in the input, and fills in what is given. */
  async compose(draft: Partial<Draft> = {}): Promise<void> {
    await vscode.commands.executeCommand("faultline.chat.focus");
    const message = { type: "compose", draft } as const;
    if (this.listening) this.post(message);
    else this.heldCompose = message;
  }

  private async receive(message: PageMessage): Promise<unknown> {
    switch (message.type) {
      case "ping":
        return this.greet();
      case "chat":
        return this.ask({ text: message.text });
      case "analyze":
        return this.ask({ text: message.text, selection: message.selection });
      case "stop":
        return (await this.engine.app()).stop(this.conversation.id);
      case "open":
        return openLocation(message.path, message.line);
      case "toolOutput":
        return this.post({ ...message, result: await this.toolOutput(message.childSessionId) });
      case "command":
        return vscode.commands.executeCommand(`faultline.${message.command}`);
      default:
        return message satisfies never;
    }
  }

  private async greet(): Promise<void> {
    await this.conversation.restore().catch(reportError);
    this.listening = true;
    this.postEverything();
    if (this.heldCompose) this.post(this.heldCompose);
    this.heldCompose = undefined;
  }

  private async ask(draft: Draft): Promise<void> {
    try {
      requireFolder();
      await this.conversation.run((app) => app.ask(draft, { sessionId: this.conversation.id }));
    } catch (error) {
      // The question never reached a session, so it goes back into the input.
      this.post({ type: "compose", draft });
      throw error;
    }
  }

  private async toolOutput(childSessionId: string): Promise<ToolResult> {
    try {
      const app = await this.engine.app();
      const result = await app.toolOutput(this.conversation.id ?? "", childSessionId);
      return result ?? { success: false, summary: "The output of this call is no longer stored." };
    } catch (error) {
      return { success: false, summary: messageOf(error) };
    }
  }

  private postEverything(): void {
    this.post({ type: "snapshot", session: this.conversation.snapshot() });
    this.postSetup();
  }

  private postSetup(): void {
    const resumable = this.conversation.resumableRuns.some((run) => run.sessionId === this.conversation.id);
    this.post({ type: "setup", setup: { model: chosenModel(), resumable } });
  }

  private post(body: HostMessageBody): void {
    if (!this.listening) return;
    this.sent += 1;
    void this.view?.webview.postMessage({ ...body, seq: this.sent });
  }
}
