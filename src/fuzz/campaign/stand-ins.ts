// An internal function is left to a better target that calls it. Fuzzed by itself, it mostly crashes on what no caller passes.
import type { Site } from "../languages/language";
import { type Member, newMember } from "./plan";

function isAt(a: Site | undefined, b: Site): boolean {
  return a?.file === b.file && a.line === b.line;
}

/** Whether it has been fuzzed, or may yet be. */
function isServing({ standing, row }: Member): boolean {
  return !standing.isOver || row.outcome === "bug" || row.outcome === "clean";
}

/** The target that a member may be left to, before its first slice. */
export function standInFor(members: readonly Member[], { reachedBy, standing }: Member): Member | undefined {
  if (standing.slices > 0) return undefined;
  return members.find((other) => isServing(other) && reachedBy.some((site) => isAt(site, other.site)));
}

export function leaveTo(member: Member, { site }: Member): void {
  member.through = site;
  member.standing.isOver = true;
  member.row.explanation = `It is internal, and is fuzzed through ${site.function}.`;
}

/** Gives their turn back to those that were left to a target that could not be fuzzed after all. */
export function recallStranded(members: readonly Member[]): void {
  const failed = members.filter((member) => !isServing(member));
  for (const member of members.filter(({ through }) => failed.some(({ site }) => isAt(through, site)))) {
    const { standing, row } = newMember(member.site, member.standing.exposure);
    Object.assign(member, { standing, row, through: undefined });
  }
}
