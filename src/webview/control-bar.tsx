import { runCommand } from "./connection";
import { IconButton } from "./controls";

export function ControlBar({ title = "New chat" }: { title: string | undefined }) {
  return (
    <header class="control-bar">
      <h1 title={title}>{title}</h1>
      <IconButton icon="add" label="New Chat" onClick={() => runCommand("newChat")} />
      <IconButton icon="history" label="History" onClick={() => runCommand("history")} />
      <IconButton icon="gear" label="Settings" onClick={() => runCommand("openSettings")} />
    </header>
  );
}
