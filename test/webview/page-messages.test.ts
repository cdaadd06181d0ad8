import { expect, it } from "vitest";
import { parsePageMessage } from "../../src/protocol/webview";

it.each([
  { type: "ping" },
  { type: "analyze", text: "Why?", selection: { file: "a.c", startLine: 1, endLine: 2 } },
  { type: "open", path: "a.c", line: 3 },
  { type: "command", command: "doctor" },
])("accepts %j", (message) => {
  expect(parsePageMessage(message)).toEqual(message);
});

it.each([
  null,
  "ping",
  { type: "chat", text: "" },
  { type: "analyze", text: "Why?" },
  { type: "open", path: "a.c", line: 0 },
  { type: "command", command: "workbench.action.terminal.new" },
])("refuses %j", (message) => {
  expect(parsePageMessage(message)).toBeUndefined();
});
