import path from "node:path";
import type { Related, SourcePlace } from "../protocol/overview";
import type { SavedFinding } from "../run/findings";
import { readText } from "../workspace/text";
import { isInside, type Workspace } from "../workspace/workspace";
import { type Frame, parseRemarks, parseReport } from "./languages/c/sanitizer-report";

const MOST_FRAMES = 12;
const MOST_MEMORY_FRAMES = 3;

/** A report has the paths of the machine that made it. The finding's own file shows where the workspace lay there. */
function rootOf(frames: readonly Frame[], file: string): string | undefined {
  return frames.find((frame) => frame.file.endsWith(`/${file}`))?.file.slice(0, -file.length - 1);
}

function label(frames: readonly Frame[], first: string, rest: string): Related<SourcePlace>[] {
  return frames.map(({ file, line, function: name }, depth) => ({
    file,
    line,
    label: `${depth === 0 ? first : rest} ${name}`,
  }));
}

/** A fuzz finding's stack in the user's code, and where the memory that it misused was allocated and freed. */
export async function fuzzFindingPlaces(
  workspace: Workspace,
  { folder, finding }: SavedFinding,
): Promise<Related<SourcePlace>[]> {
  const text = await readText(path.join(folder, "report.txt")).catch(() => "");
  const report = parseReport(text) ?? parseRemarks(text)[0];
  const root = rootOf(report?.stack ?? [], finding.file) ?? workspace.root;
  const own = (frames: readonly Frame[] = []) => {
    const inside = frames
      .filter(({ file }) => path.isAbsolute(file) && !isInside(path.join(root, ".faultline"), file))
      .map((frame) => ({ ...frame, file: path.relative(root, frame.file) }))
      .filter(({ file }) => workspace.contains(workspace.absolute(file)));
    // Recursion repeats its frames.
    return [...new Map(inside.map((frame) => [`${frame.file}:${frame.line}`, frame])).values()];
  };
  const reported = own(report?.stack);
  const stack = label(
    (reported.length > 0 ? reported : (finding.stack ?? [])).slice(0, MOST_FRAMES),
    "in",
    "called from",
  );
  if (!report || report.kind === "leak") return stack;
  const made = report.kind.startsWith("stack-") ? "the memory belongs to" : "allocated in";
  return [
    ...stack,
    ...label(own(report.freedBy).slice(0, MOST_MEMORY_FRAMES), "freed in", "freed through"),
    ...label(own(report.origin).slice(0, MOST_MEMORY_FRAMES), made, "allocated through"),
  ];
}
