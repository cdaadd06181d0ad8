import { UserError } from "../../protocol/errors";
import { copiesRedaction, REDACTED } from "../../session/secrets";
import { normaliseLineEnds } from "../../workspace/text";

export interface Replacement {
  oldText: string;
  newText: string;
  /** Every place that matches, instead of the only one. */
  all?: boolean | null | undefined;
}

const PLACES_NAMED = 10;

function linesOfMatches(pieces: readonly string[], match: string): number[] {
  const breaks = (text: string) => text.split("\n").length - 1;
  let line = 1 - breaks(match);
  return pieces.slice(0, Math.min(PLACES_NAMED, pieces.length - 1)).map((piece) => {
    line += breaks(match) + breaks(piece);
    return line;
  });
}

/** Models get tabs and spaces wrong more often than anything else, so the error shows them the real lines. */
function adviceOnMiss(text: string, wanted: string): string {
  if (copiesRedaction(text, wanted)) return `${REDACTED} stands for a secret, and matches nothing. Edit around it.`;
  const squeeze = (line: string) => line.replace(/\s+/g, "");
  const lines = text.split("\n");
  const squeezed = lines.map(squeeze);
  const sought = wanted.trim().split("\n").map(squeeze);
  const start = squeezed.findIndex((_line, at) => sought.every((line, offset) => squeezed[at + offset] === line));
  if (start < 0) return "Read those lines again and copy them exactly, without their numbers.";
  const found = lines.slice(start, start + sought.length).join("\n");
  return `Line ${start + 1} matches but for white space. It reads ${JSON.stringify(found)}.`;
}

/** Makes the replacements one after another, or throws what the model must know to get them right. */
export function replaceText(original: string, replacements: readonly Replacement[]): string {
  return replacements.reduce((text, { oldText, newText, all }, index) => {
    const wanted = normaliseLineEnds(oldText);
    const pieces = text.split(wanted);
    const subject = `Nothing was changed: oldText${replacements.length > 1 ? ` of edit ${index + 1}` : ""}`;
    if (pieces.length === 1) throw new UserError(`${subject} is not in the file. ${adviceOnMiss(text, wanted)}`);
    if (pieces.length > 2 && !all) {
      const lines = linesOfMatches(pieces, wanted).join(", ");
      throw new UserError(
        `${subject} is there ${pieces.length - 1} times (lines ${lines}). Add lines around it, or set all.`,
      );
    }
    return pieces.join(normaliseLineEnds(newText));
  }, original);
}
