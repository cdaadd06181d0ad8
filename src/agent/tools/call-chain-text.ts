import type { CallNode, Direction } from "../../code/call-tree";

export type Trees = Partial<Record<Direction, CallNode[]>>;

/** Just under what the tool loop sends to a model. */
const SUMMARY_CHARACTERS = 7500;
const MOST_SITES = 8;
const MOST_CANDIDATES = 3;
const STOP_MARKS = { cycle: "[cycle]", repeated: "[expanded elsewhere]", limit: "[not expanded: tree too large]" };

/** The trees as text. Where they are long, the summary leaves out deep levels rather than whole branches. */
export function describeTrees(trees: Trees, notes: string[]): { summary: string; details?: string } {
  const whole = render(trees, Number.POSITIVE_INFINITY, notes);
  if (whole.length <= SUMMARY_CHARACTERS) return { summary: whole };

  const upTo = (levels: number) => render(trees, levels, [...notes, `Only ${levels} deep, for length.`]);
  let levels = 1;
  while (upTo(levels + 1).length <= SUMMARY_CHARACTERS) levels++;
  return { summary: upTo(levels), details: whole };
}

function render(trees: Trees, levels: number, notes: string[]): string {
  const sections = (["callers", "callees"] as const).flatMap((direction) =>
    (trees[direction] ?? []).map((root) => {
      const place = root.path ? `${root.path}:${root.line}` : "not defined in the workspace";
      const below = linesBelow(root, "  ", levels);
      const lines = below.length > 0 ? below : [`  ${nothingFound(root, direction)}`];
      return [`${titleOf(root, direction)} ${root.name} (${place}):`, ...lines].join("\n");
    }),
  );
  return [...sections, ...notes].join("\n\n");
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

function linesBelow(node: CallNode, indent: string, levels: number): string[] {
  if (levels === 0) return [];
  const lines = node.children.flatMap((child) => [
    indent + describe(child),
    ...linesBelow(child, `${indent}  `, levels - 1),
  ]);
  return node.unresolved ? [...lines, `${indent}(external or indirect: ${node.unresolved.join(", ")})`] : lines;
}

function describe(node: CallNode): string {
  const { name, kind, path, line, byName, stop, candidates } = node;
  const others = candidates && `one of ${candidates.length}: ${candidates.slice(0, MOST_CANDIDATES).join(", ")}, …`;
  const place = path ? `${kind === "macro" ? "macro, " : ""}${path}:${line}` : others;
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
