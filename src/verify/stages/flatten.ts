import { escapeGlob, fill, fillGlob, type Variables } from "./placeholders";
import type { Outline, Stage, StageNode } from "./stage";

export type FlatStages = { stages: Stage[]; outline: Outline[] };

/** Puts nested stages in running order: children first. A parent with no gate of its own is only a group. */
export function flattenStages(nodes: StageNode[], variables: Variables): FlatStages {
  const stages: Stage[] = [];

  const visit = ({ children, ...node }: StageNode, parent?: Stage): Outline => {
    const stage = fillStage(node, variables, parent);
    const outline = { id: stage.id, title: stage.desc, children: children.map((child) => visit(child, stage)) };
    if (children.length > 0 && !hasGate(node)) return outline;
    return { ...outline, index: stages.push(stage) - 1 };
  };

  const outline = nodes.map((node) => visit(node));
  return { stages, outline };
}

function hasGate(node: Omit<StageNode, "children">): boolean {
  return node.checkers.length + node.outputFiles.length + node.referenceFiles.length > 0;
}

function fillStage(node: Omit<StageNode, "children">, variables: Variables, parent: Stage | undefined): Stage {
  const name = fill(node.name, variables);
  const root = `${escapeGlob(variables.WORKSPACE ?? ".")}/`;
  // `{SPEC}` is empty where there is no specification file, and its entry then drops out.
  const globs = (patterns: string[]) =>
    patterns
      .map((pattern) => fillGlob(pattern, variables))
      .map((glob) => (glob.startsWith(root) ? glob.slice(root.length) : glob).replace(/^(\.\/)+/, ""))
      .filter((glob) => glob !== "");
  const restsOn = node.restsOn ?? ["{SPEC}", ...node.referenceFiles];
  return {
    ...node,
    id: parent ? `${parent.id}/${name}` : name,
    name,
    desc: fill(node.desc, variables),
    task: node.task.map((line) => fill(line, variables)),
    guides: node.guides.map((guide) => ({ ...guide, text: fill(guide.text, variables) })),
    attach: globs(node.attach),
    referenceFiles: globs(node.referenceFiles),
    outputFiles: globs(node.outputFiles),
    restsOn: globs(restsOn),
    restsOnSpecification: restsOn.includes("{SPEC}"),
    hideRtl: node.hideRtl || (parent?.hideRtl ?? false),
    skip: node.skip || (parent?.skip ?? false),
  };
}
