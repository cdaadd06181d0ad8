import { send } from "../connection";

/** Where a name or a path that is too long for its line may break. */
const JOINTS = /(?<=::|[_/])/;

/** Opens a file at a line, or shows a folder. */
export function FileLink({ path, line, label }: { path: string; line?: number | undefined; label: string }) {
  return (
    <button type="button" class="link" title={path} onClick={() => send({ type: "open", path, line })}>
      {label.split(JOINTS).flatMap((piece, index) => (index > 0 ? [<wbr key={index} />, piece] : piece))}
    </button>
  );
}
