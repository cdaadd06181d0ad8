import path from "node:path";
import { isInside } from "../../../../workspace/workspace";
import type { Crash, Site } from "../../language";
import type { Facts } from "../facts";
import { isBuildFile, type Project, sourceText } from "../project";
import { type CType, isByte, pointee } from "../types";

const WRAPS_ON_PURPOSE =
  /fwrapv|\bwrap(?:s|ping)?[- ]?around|\boverflow[^.]*\b(?:purpose|inten[dt]|deliberate|expected|harmless)/i;
const LINES_OF_COMMENT = 3;
const CHECK_MACRO = /\b[A-Z_]*(?:CHECK|ASSERT|VERIFY|REQUIRE)[A-Z_]*\s*\(/;
const WRITES_TO_ZERO = /\*[\s(]*\([\w\s]+\*\s*\)[\s(]*(?:void\s*\*\s*\)\s*)?(?:0|__null|nullptr)[\s)]*=[^=]/;

/** True for an array, vector or span of numbers that are wider than a byte. */
function holdsNumbers(type: CType): boolean {
  const element = type.kind === "standard" && /^(?:vector|span)$/.test(type.name) ? type.of[0] : pointee(type);
  const isInput = type.kind === "standard" || element?.isConst === true;
  return isInput && element !== undefined && /^(?:integer|float)$/.test(element.kind) && !isByte(element);
}

/** Some projects' own assertions stop the program by writing to address zero. */
async function doubtOfNull(project: Project, { unit }: Facts, site: Site): Promise<string | undefined> {
  const file = project.run.workspace.absolute(site.file);
  const line = (await sourceText(project, file)).split("\n", site.line).at(-1) ?? "";
  const around = unit.source.definitions.find(
    (found) => found.file === file && found.line <= site.line && site.line <= found.endLine,
  );
  return CHECK_MACRO.test(line) && WRITES_TO_ZERO.test(around?.body ?? "")
    ? "A check of the code's own stops the program, so it may state what callers must ensure."
    : undefined;
}

/** Some code indexes past a declared bound on purpose: into room allocated after a struct, or along the rows of a table. */
async function doubtOfIndex(project: Project, { declarations }: Facts, site: Site) {
  const text = await sourceText(project, project.run.workspace.absolute(site.file));
  const line = text.split("\n", site.line).at(-1) ?? "";
  if (/\[\s*0\s*\]\s*\[/.test(line)) return "The code may mean to run on from one row of the table into the next.";
  const last = [...declarations.records.values()]
    .map((fields) => fields.at(-1))
    .find((field) => field?.type.kind === "array" && line.replace(/\s/g, "").includes(`>${field.name}[`));
  return last && `${last.name} ends its struct, and no memory error follows, so more room may be allocated after it.`;
}

async function doubtOfOverflow(project: Project, { fn, comments }: Facts, site: Site): Promise<string | undefined> {
  const numbers = fn.parameters.find(({ type }) => holdsNumbers(type));
  if (numbers) return `It may need larger numbers in ${numbers.name} than callers pass.`;
  const { workspace } = project.run;
  const source = workspace.absolute(site.file);
  const nearby = (await sourceText(project, source)).split("\n", site.line).slice(-1 - LINES_OF_COMMENT);
  if (WRAPS_ON_PURPOSE.test([comments, ...nearby].join("\n")))
    return "A comment suggests that it is meant to wrap around. That is defined only with -fwrapv.";
  const above = project.files.filter((file) => isBuildFile(file) && isInside(path.dirname(file), source));
  for (const file of above) {
    const flag = /-fwrapv\b|-fno-strict-overflow/.exec(await sourceText(project, file))?.[0];
    if (flag) return `${workspace.relative(file)} mentions ${flag}, under which the overflow is defined.`;
  }
  return undefined;
}

/** A sign that the code means to do what the sanitizer calls undefined. */
export async function doubtOfIntent(
  project: Project,
  facts: Facts,
  { kind, site }: Crash,
): Promise<string | undefined> {
  const lists = facts.fn.parameters.filter(({ type }) => type.kind === "standard" && holdsNumbers(type));
  if (kind === "assertion-failure" && lists.length > 1)
    return `The sizes of ${lists.map(({ name }) => name).join(" and ")} may have to agree.`;
  if (site && kind === "null-dereference") return doubtOfNull(project, facts, site);
  if (site && kind === "out-of-bounds-index") return doubtOfIndex(project, facts, site);
  return site && kind === "signed-integer-overflow" ? doubtOfOverflow(project, facts, site) : undefined;
}
