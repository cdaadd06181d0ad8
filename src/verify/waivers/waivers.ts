import { posix } from "node:path";
import type { Finding } from "../../protocol/findings";
import type { Waiver } from "../../protocol/verify";
import type { Workspace } from "../../workspace/workspace";
import { type Design, rtlFiles, type SourceLine } from "../design/design";
import { readIfPresent } from "../files/find";
import { LINES, readWaivers, type StoredWaiver } from "./waiver-file";

/** A waiver, with the lines that it covers in the design as it is now. */
export type PlacedWaiver = Waiver & { lines?: { file: string; first: number; last: number } | undefined };

/** The user's waivers for a design, the latest first. */
export async function loadWaivers(workspace: Workspace, design: Design): Promise<PlacedWaiver[]> {
  const placed: PlacedWaiver[] = [];
  for (const waiver of await readWaivers(workspace, design.outDir)) {
    const { kind, target, reason } = waiver;
    placed.unshift({
      kind,
      target,
      reason,
      lines: kind === "line" ? await locate(workspace, design, waiver) : undefined,
    });
  }
  return placed;
}

export function waiverOfLine(waivers: PlacedWaiver[], { file, line }: SourceLine): PlacedWaiver | undefined {
  return waivers.find(({ lines }) => lines?.file === file && lines.first <= line && line <= lines.last);
}

export function waiverOfSurvivor(waivers: PlacedWaiver[], survivor: SourceLine & { id: string }) {
  const own = waivers.find(({ kind, target }) => kind === "survivor" && target === survivor.id);
  return own ?? waiverOfLine(waivers, survivor);
}

export function waiverOfFinding(waivers: PlacedWaiver[], { dir }: Pick<Finding, "dir">): PlacedWaiver | undefined {
  return waivers.find(({ kind, target }) => kind === "finding" && posix.basename(target) === posix.basename(dir));
}

/** Some lines of a text without their indentation. */
export function codeBetween(source: string, first: number, last: number): string {
  return linesOf(source)
    .slice(first - 1, last)
    .join("\n");
}

async function locate(workspace: Workspace, design: Design, { target, code }: StoredWaiver) {
  const [, name = "", start, end = start] = LINES.exec(target) ?? [];
  const [file, first, last] = [workspace.relative(name), Number(start), Number(end)];
  if (!rtlFiles(design).includes(file)) return undefined;
  if (code === undefined) return { file, first, last };

  const lines = linesOf((await readIfPresent(workspace, file)) ?? "");
  const wanted = linesOf(code);
  const starts = lines.flatMap((_, at) =>
    wanted.every((text, offset) => lines[at + offset] === text) ? [at + 1] : [],
  );
  // Where the code has moved and now stands twice, nobody can tell which was meant.
  const found = starts.includes(first) ? first : starts.length === 1 ? starts[0] : undefined;
  return found === undefined ? undefined : { file, first: found, last: found + wanted.length - 1 };
}

function linesOf(text: string): string[] {
  return text.split("\n").map((line) => line.trim());
}
