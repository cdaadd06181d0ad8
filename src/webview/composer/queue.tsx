import type { QueuedMessage } from "../../protocol/webview";
import { send } from "../connection";
import { Icon, IconButton } from "../controls";

/** The messages that wait for the work before them. */
export function Queue({ messages }: { messages: readonly QueuedMessage[] }) {
  if (messages.length === 0) return null;
  return (
    <ul class="queue" aria-label="Queued messages">
      {messages.map(({ id, text }) => (
        <li key={id} title={text}>
          <Icon name="clock" />
          <span class="brief">{text}</span>
          <IconButton icon="close" label="Take back" onClick={() => send({ type: "unqueue", id })} />
        </li>
      ))}
    </ul>
  );
}
