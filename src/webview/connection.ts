import { useLayoutEffect, useReducer } from "preact/hooks";
import type { Draft, HostMessage, PageCommand, PageMessage } from "../protocol/webview";
import { PageStore, type Topic } from "./store";

declare function acquireVsCodeApi(): {
  postMessage(message: PageMessage): void;
  getState(): Draft | undefined;
  setState(draft: Draft): void;
};

const editor = acquireVsCodeApi();

export const send = (message: PageMessage) => editor.postMessage(message);
export const runCommand = (command: PageCommand) => send({ type: "command", command });

/** VS Code keeps the draft across a reload. */
export const loadDraft = (): Draft => editor.getState() ?? { text: "" };
export const saveDraft = (draft: Draft) => editor.setState(draft);

const ping = () => send({ type: "ping" });
export const store = new PageStore(ping, (callback) => requestAnimationFrame(callback));

export function connect(): void {
  window.addEventListener("message", (event: MessageEvent<HostMessage>) => store.receive(event.data));
  ping();
}

/** Renders the calling component again whenever `topic` changes, if there is one. */
export function useTopic(topic: Topic | undefined): void {
  const [, renderAgain] = useReducer<number, void>((count) => count + 1, 0);
  useLayoutEffect(() => topic && store.subscribe(topic, renderAgain), [topic]);
}
