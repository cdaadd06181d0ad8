import type { Part } from "../protocol/parts";

/** The parent of the Parts that have none. */
export const TOP = "";

const LOG = "#log";

/** The id of the goal whose steps an entry of the outline holds, if it is such a log and not a Part. */
export function goalOfLog(id: string): string | undefined {
  return id.endsWith(LOG) ? id.slice(0, -LOG.length) : undefined;
}

/** Where a Part stands under its run's outcome, lowest first. One with no rank goes into the log. */
function rankOf({ view, parentId }: Part): number | undefined {
  switch (view?.kind) {
    case "finding":
      return view.finding.verdict === "confirmed" ? 0 : 1;
    case "targets":
      return 2;
    case "notice":
      return 5;
    case "chart":
    case "graph":
    case "stages":
      // Inside a chat's tool call, a run is only a means.
      return parentId !== undefined ? undefined : view.kind === "chart" ? 3 : 4;
    case "review":
      return 6;
    default:
      return undefined;
  }
}

/**
 * Which Parts stand under which, and in what order. That is their order of arrival until a run has its outcome, which
 * then moves up to the goal, with the evidence after it and the steps in a log at the end.
 */
export class Outline {
  /** Counts the times that Parts have moved. */
  revision = 0;
  private readonly children = new Map<string, string[]>();

  constructor(private readonly parts: ReadonlyMap<string, Part>) {}

  childrenOf(parentId: string): readonly string[] {
    return this.children.get(parentId) ?? [];
  }

  /** Places a new Part, and returns the parents whose children have changed. */
  place(part: Part): string[] {
    const { id, parentId } = part;
    // A Part whose parent never came is shown at the top rather than lost.
    const parent = parentId !== undefined && this.parts.has(parentId) ? parentId : TOP;
    const siblings = this.children.get(parent) ?? [];
    this.children.set(parent, siblings);
    const log = part.view?.kind === "outcome" ? this.conclude(part, siblings) : undefined;
    if (log === undefined) siblings.push(id);
    return log === undefined ? [parent] : [parent, log];
  }

  /** A progress bar that moves again comes back to the end with its chart, where they are seen. Returns as `place` does. */
  update({ id, type, parentId = TOP }: Part): string[] {
    const siblings = type === "progress" ? (this.children.get(parentId) ?? []) : [];
    const at = siblings.lastIndexOf(id);
    const next = at < 0 ? undefined : this.parts.get(siblings[at + 1] ?? "");
    if (next?.view?.kind !== "chart" || at === siblings.length - 2) return [];
    siblings.push(...siblings.splice(at, 2));
    this.revision += 1;
    return [parentId];
  }

  /** Returns the id of the run's log, or nothing for a run with no goal. */
  private conclude(outcome: Part, siblings: string[]): string | undefined {
    const at = siblings.findLastIndex((id) => {
      const part = this.parts.get(id);
      return part !== undefined && (part.type === "goal" || part.runId !== outcome.runId);
    });
    const goal = this.parts.get(siblings[at] ?? "");
    if (!goal || goal.runId !== outcome.runId) return undefined;

    const log = goal.id + LOG;
    const ranked = siblings.splice(at + 1).flatMap((id) => {
      const part = this.parts.get(id);
      return part ? { id, rank: rankOf(part) } : [];
    });
    const evidence = ranked.filter(({ rank }) => rank !== undefined).sort((a, b) => Number(a.rank) - Number(b.rank));
    // A resumed run concludes again, and its log goes on.
    const steps = [...this.childrenOf(log), ...ranked.filter(({ rank }) => rank === undefined).map(({ id }) => id)];
    this.children.set(log, steps);
    siblings.push(outcome.id, ...evidence.map(({ id }) => id), ...(steps.length > 0 ? [log] : []));
    this.revision += 1;
    return log;
  }
}
