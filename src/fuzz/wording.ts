import type { Count } from "../protocol/findings";
import type { Coverage, Site } from "./languages/language";

export function percentOf({ covered, total }: Count): number {
  return total === 0 ? 0 : (100 * covered) / total;
}

/** Such as "1,200 inputs". */
export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

export function describeSite(site: Site): string {
  return `${site.function} (${site.file}:${site.line})`;
}

export function describeCoverage({ lines, branches }: Coverage): string {
  const share = `${Math.floor(percentOf(lines))}% of the reachable lines`;
  return `${share} (${lines.covered} of ${lines.total}; ${branches.covered} of ${branches.total} branches)`;
}

export function bulletList(items: readonly string[]): string {
  return items.length === 0 ? "- none found" : items.map((item) => `- ${item}`).join("\n");
}
