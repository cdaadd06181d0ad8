import type { Trees } from "../../code/call-chain";
import type { CallNode, Direction } from "../../code/call-tree";
import { isSupporting } from "../../code/file-roles";

/** Just under what the tool loop sends to a model. */
const SUMMARY_CHARACTERS = 7500;
/** Of a symbol's callers, this many are shown even if they are tests. */
const FEWEST_SHOWN = 3;
const MOST_SITES = 8;
const MOST_CANDIDATES = 3;
const STOP_MARKS = { cycle: "[cycle]", repeated: "[expanded elsewhere]", limit: "[not expanded: tree too large]" };

/** How much of a tree is drawn. */
interface View {
  levels: number;
  /** Most callers in tests and examples are only counted. */
  foldSupporting: boolean;
}

/**
 * The trees as text. Where they are long, the summary folds tests and then deep levels, rather than
 * losing whole branches. The details go on from the summary, which is where paging starts.
 */
export function describeTrees(trees: Trees, notes: string[]): { summary: string; details?: string } {
  const whole = render(trees, { levels: Number.POSITIVE_INFINITY, foldSupporting: false }, notes);
  if (whole.length <= SUMMARY_CHARACTERS) return { summary: whole };

  let summary = render(trees, { levels: 1, foldSupporting: true }, notes);
  for (let levels = 2; ; levels++) {
    const deeper = render(trees, { levels, foldSupporting: true }, notes);
    if (deeper.length > SUMMARY_CHARACTERS || deeper === summary) break;
    summary = deeper;
  }
  return { summary, details: `${summary}\n\nIn full:\n\n${whole}` };
}

function render(trees: Trees, view: View, notes: string[]): string {
  const sections = (["callers", "callees"] as const).flatMap((direction) =>
    (trees[direction] ?? []).map((root) => {
      const place = root.path ? placeOf(root) : "not defined in the workspace";
      const foldSupporting = view.foldSupporting && direction === "callers" && !isSupporting(root.path ?? "");
      const below = linesBelow(root, "  ", { ...view, foldSupporting });
      const lines = below.length > 0 ? below : [`  ${nothingFound(root, direction)}`];
      return [`${titleOf(root, direction)} ${root.name} (${place}):`, ...lines].join("\n");
    }),
  );
  return [...sections, ...notes].join("\n\n");
}

function placeOf({ kind, fileLocal, path, line }: CallNode): string {
  if (kind === "macro") return `macro, ${path}:${line}`;
  return `${fileLocal ? "static, " : ""}${path}:${line}`;
}

function titleOf({ kind }: CallNode, direction: Direction): string {
  if (kind === "module") return direction === "callers" ? "Modules that instantiate" : "Instances in";
  return direction === "callers" ? "Callers of" : "Callees of";
}

function nothingFound({ kind, stop }: CallNode, direction: Direction): string {
  if (stop) return STOP_MARKS[stop];
  if (direction === "callees" || kind === "module") return "none";
  return "none found; grep_file shows whether it is used as a callback or through a pointer";
}

function linesBelow({ children, unresolved, switchedOff }: CallNode, indent: string, view: View): string[] {
  const shown = children.filter(
    ({ sites }, index) => !view.foldSupporting || index < FEWEST_SHOWN || !isSupporting(sites[0]?.path ?? ""),
  );
  const lines = shown.flatMap((child) => {
    const line = indent + describe(child);
    if (view.levels > 1) return [line, ...linesBelow(child, `${indent}  `, { ...view, levels: view.levels - 1 })];
    return child.children.length > 0 ? `${line} [${child.children.length} below, not shown]` : line;
  });
  if (shown.length < children.length)
    lines.push(`${indent}(${children.length - shown.length} more in tests and examples, not shown)`);
  if (unresolved) lines.push(`${indent}(external or indirect: ${unresolved.join(", ")})`);
  if (switchedOff) lines.push(`${indent}(in other builds, not followed: ${switchedOff.join(", ")})`);
  return lines;
}

function describe(node: CallNode): string {
  const { name, path, byName, stop, candidates } = node;
  const others = candidates && `one of ${candidates.length}: ${candidates.slice(0, MOST_CANDIDATES).join(", ")}, …`;
  const place = path ? placeOf(node) : others;
  return [name, place && `(${place})`, describeSites(node), byName && "[by name only]", stop && STOP_MARKS[stop]]
    .filter(Boolean)
    .join(" ");
}

/** All sites of a node are in one file, which is named once. */
function describeSites({ sites }: CallNode): string {
  const [first] = sites;
  if (!first) return "";
  const shown = sites.slice(0, MOST_SITES);
  const rest = sites.length > shown.length ? ` and ${sites.length - shown.length} more` : "";
  const lines = `${first.path}:${[...new Set(shown.map(({ line }) => line))].join(", ")}${rest}`;
  return first.instance ? `as ${shown.map(({ instance }) => instance).join(", ")} at ${lines}` : `call at ${lines}`;
}
