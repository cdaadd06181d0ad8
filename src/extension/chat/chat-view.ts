import type { AskRequest } from "../../protocol/ask";
import { messageOf } from "../../protocol/errors";
import type { ApprovalRequest } from "../../protocol/host";
import type { MentionOffer } from "../../protocol/mentions";
import type { ToolResult } from "../../protocol/parts";
import { fixCommand } from "../../protocol/slash-commands";
import type { Draft, HostMessageBody, PageMessage } from "../../protocol/webview";
import type { Engine } from "../engine";
import { answerCard, cardAsked } from "../host/approvals";
import { chosenModel } from "../host/model-settings";
import { plainMessage } from "../plain-text";
import { reportError } from "../report-error";
import * as vscode from "../vscode";
import { chatPage } from "./chat-page";
import type { Conversation } from "./conversation";
import { deliver, withSelection } from "./deliver";
import { openEditDiff } from "./edit-diff";
import { openLocation } from "./open-location";
import { Outbox } from "./outbox";
import { PageChannel } from "./page-channel";

/** The host's end of the sidebar page. */
export class ChatView implements vscode.WebviewViewProvider {
  private view: vscode.WebviewView | undefined;
  /** False until the page's first `ping`: what is posted earlier would reach nobody. */
  private listening = false;
  private readonly channel = new PageChannel((message) => void this.view?.webview.postMessage(message));
  private heldCompose: HostMessageBody | undefined;
  private latestQuery: string | undefined;
  readonly outbox: Outbox;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly engine: Engine,
    private readonly conversation: Conversation,
  ) {
    this.outbox = new Outbox(conversation, (request) => deliver(conversation, request));
    this.outbox.changed.listen(() => this.postQueue());
    this.outbox.returned.listen((draft) => this.fillInput(draft));
    this.outbox.failed.listen(reportError);
    conversation.failed.listen(reportError);
    cardAsked.listen((request) => this.pointAtCard(request).catch(reportError));
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    const { conversation, extensionUri } = this;
    this.view = view;
    view.webview.options = {
      enableScripts: true,
      localResourceRoots: ["dist", "media"].map((folder) => vscode.Uri.joinPath(extensionUri, folder)),
    };
    view.webview.html = chatPage(view.webview.cspSource, (file) =>
      view.webview.asWebviewUri(vscode.Uri.joinPath(extensionUri, file)).toString(),
    );

    // Loaded here, to keep the building of its schemas out of activation.
    const protocol = import("../../protocol/webview");
    const subscriptions = vscode.Disposable.from(
      view.webview.onDidReceiveMessage(async (input: unknown) => {
        const message = (await protocol).parsePageMessage(input);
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
    this.fillInput(draft);
  }

  /** Sends a message in the session on show, as soon as that is free. */
  send(request: AskRequest): void {
    try {
      this.outbox.add(withSelection(request));
    } catch (error) {
      this.fillInput(request);
      reportError(error);
    }
  }

  private fillInput(draft: Partial<Draft>): void {
    const message = { type: "compose", draft } as const;
    if (this.listening) this.post(message);
    else this.heldCompose = message;
  }

  private async receive(message: PageMessage): Promise<unknown> {
    switch (message.type) {
      case "ping":
        return this.greet();
      case "chat":
        return this.send({ text: message.text, replaces: message.replaces });
      case "analyze":
        return this.send({ text: message.text, selection: message.selection, replaces: message.replaces });
      case "unqueue":
        return this.outbox.takeBack(message.id);
      case "mentions":
        return this.offerMentions(message.query);
      case "answer":
        if (answerCard(message.partId, message)) return;
        return vscode.window.showInformationMessage(
          "That question was answered, or waits in another window or terminal.",
        );
      case "openDiff":
        return openEditDiff(await this.engine.app(), this.conversation.id ?? "", message.partId);
      case "undo":
        return this.send({ text: "/undo", turn: message.runId });
      case "fix":
        return this.send({ text: fixCommand(message.dir) });
      case "copy":
        return vscode.env.clipboard.writeText(message.text);
      case "stop":
        return (await this.engine.app()).stop(this.conversation.id);
      case "open":
        return openLocation(message.path, message.line);
      case "openWaveform":
        return (await import("./open-waveform")).openWaveform(this.engine, message.path);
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

  /** Files come at once. Symbols may need the index, and join them when it has answered. */
  private async offerMentions(query: string): Promise<void> {
    this.latestQuery = query;
    if (!vscode.workspace.workspaceFolders?.length) return;
    const app = await this.engine.app();
    let offers: MentionOffer[] = [];
    for (const kind of ["file", "symbol"] as const) {
      offers = [...offers, ...(await app.mentions(kind, query))];
      if (query !== this.latestQuery) return;
      this.post({ type: "mentions", query, offers });
    }
  }

  /** A question on a card that is out of sight would keep its run waiting for ever. */
  private async pointAtCard({ title, card }: ApprovalRequest): Promise<void> {
    if (!card || (this.view?.visible && card.sessionId === this.conversation.id)) return;
    const text = plainMessage(`Faultline waits for your answer: ${title}`);
    if (await vscode.window.showInformationMessage(text, "Show")) {
      await vscode.commands.executeCommand("faultline.history", card.sessionId);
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
    this.postQueue();
  }

  private postQueue(): void {
    this.post({ type: "queue", messages: this.outbox.waiting });
  }

  private postSetup(): void {
    const resumable = this.conversation.resumableRuns.some((run) => run.sessionId === this.conversation.id);
    this.post({ type: "setup", setup: { model: chosenModel(), resumable } });
  }

  private post(body: HostMessageBody): void {
    if (this.listening) this.channel.post(body);
  }
}
