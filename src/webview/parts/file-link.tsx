import { send } from "../connection";

/** Opens a file at a line, or shows a folder. */
export function FileLink({ path, line, label }: { path: string; line?: number | undefined; label: string }) {
  return (
    <button type="button" class="link" title={path} onClick={() => send({ type: "open", path, line })}>
      {label}
    </button>
  );
}
