import type { Place } from "../../protocol/pictures";
import { FileLink } from "../parts/file-link";

/** Lines of code, each a link: a stack's frames by their functions, and other lines by their files. */
export function Places({ label, places }: { label: string; places: readonly Place[] }) {
  return (
    <ol class="places" aria-label={label}>
      {places.map(({ file, line, function: name }, index) => {
        const place = `${file.replace(/^.*\//, "")}${line > 0 ? `:${line}` : ""}`;
        return (
          <li key={index}>
            <FileLink path={file} line={line > 0 ? line : undefined} label={name || place} />
            {name && <span class="quiet">{place}</span>}
          </li>
        );
      })}
    </ol>
  );
}
