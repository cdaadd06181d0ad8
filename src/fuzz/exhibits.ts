import type { Exhibits } from "../protocol/pictures";
import { redact } from "../session/secrets";
import type { Crash } from "./languages/language";

const MOST_BYTES = 256;
const MOST_FRAMES = 12;

/** The stack and the input of a crash, for its card. `dir` is the finding's folder. */
export function crashExhibits({ site, callers, input }: Crash, dir: string): Exhibits {
  const bytes = Buffer.from(input, "base64");
  const text = bytes.toString("latin1");
  // In hexadecimal, a key would get past the striking out that the rest of a session has.
  const shown = redact(text) === text ? bytes.subarray(0, MOST_BYTES) : Buffer.alloc(0);
  const frames = [...(site ? [site] : []), ...callers].slice(0, MOST_FRAMES);
  return {
    stack: { frames, file: `${dir}/report.txt` },
    input: { hex: shown.toString("hex"), size: bytes.length, file: `${dir}/input` },
  };
}
