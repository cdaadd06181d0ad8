import type { Count } from "../../protocol/findings";
import type { LastResult, ShownFinding, ShownSurvivor } from "../../protocol/overview";

function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en-US", { notation: "compact" })} ${noun}${count === 1 ? "" : "s"}`;
}

export function describeLines({ covered, total }: Count): string {
  return `${Math.floor((100 * covered) / Math.max(1, total))}% of lines`;
}

export function describeFinding({ verdict, kind, message }: ShownFinding): string {
  return `${verdict === "confirmed" ? kind : `Unconfirmed ${kind}`}: ${message}`;
}

export function describeSurvivor({ change, changedOutputs }: ShownSurvivor): string {
  const why =
    changedOutputs.length > 0
      ? `It changed ${changedOutputs.join(", ")}, and no test objected.`
      : "The tests never carried it to an output.";
  return `No test notices this change: ${change}. ${why}`;
}

/** How a function or a module stands: the name of a codicon, and a few words. */
export interface Standing {
  icon: "error" | "warning" | "pass" | "question" | "history";
  text: string;
}

export function describeOpen(open: readonly ShownFinding[]): Standing {
  const confirmed = open.filter(({ verdict }) => verdict === "confirmed").length;
  const parts = [
    ...(confirmed > 0 ? [counted(confirmed, "bug")] : []),
    ...(open.length > confirmed ? [counted(open.length - confirmed, "unconfirmed finding")] : []),
  ];
  return { icon: confirmed > 0 ? "error" : "warning", text: parts.join(", ") };
}

/** The findings of a result that are still on disk. */
export function findingsOf(result: LastResult | undefined, all: readonly ShownFinding[]): ShownFinding[] {
  return all.filter(({ dir }) => result?.findings.includes(dir));
}

/** A run whose findings have since been dealt with is not called clean: it may have stopped at the first of them. */
export function standingOf(result: LastResult, all: readonly ShownFinding[]): Standing {
  const own = findingsOf(result, all);
  const open = own.filter(({ state }) => state === "open");
  if (open.length > 0) return describeOpen(open);
  if (result.findings.length > 0) {
    const fates = [...new Set(own.map(({ state }) => state))].join(" or ") || "removed";
    return { icon: "history", text: `${counted(result.findings.length, "finding")} ${fates}` };
  }
  const { kind, outcome, executions = 0, mutants } = result;
  const killed = mutants && `${mutants.killed} of ${counted(mutants.total, "mutant")} killed`;
  if (kind === "grade") return { icon: outcome === "clean" ? "pass" : "warning", text: killed ?? "Graded" };
  if (outcome !== "clean") return { icon: "question", text: "Inconclusive" };
  const passes = {
    fuzz: `No bug in ${counted(executions, "input")}`,
    structural: "Structural checks pass",
    functional: killed ? `Tests pass, ${killed}` : "Tests pass",
  };
  return { icon: "pass", text: passes[kind] };
}
