import { loadPrompt } from "../../../../agent/prompts";
import { codeBlock } from "../../../../protocol/markdown";
import { cutText } from "../../../../session/stream";
import { describeSamples } from "../../common/samples";
import { simpleName } from "../cpp/names";
import type { CFunction, Declarations } from "../declarations";
import { outlineOf, sourcesMentioning } from "../definitions";
import { isHeader } from "../dialect";
import type { Facts } from "../facts";
import { escapeRegExp, lineFinder } from "../outline";
import { byCloseness, type Project, sourceText } from "../project";
import type { TargetFunction } from "../target-function";
import { type CType, declare } from "../types";
import { findSamples } from "./samples";

const WHOLE_HEADER_LIMIT = 9000;
const SECTION_LIMIT = 6000;
const MOST_FUNCTIONS = 80;
const MOST_USES = 3;
const LINES_AROUND_USE = 14;

function tagsIn(type: CType): string[] {
  if (type.kind === "pointer") return tagsIn(type.to);
  return type.kind === "record" || type.kind === "enum" ? [type.tag] : [];
}

function tagsOf({ returns, parameters, member }: CFunction): string[] {
  return [...(member ? [member.of] : []), ...[returns, ...parameters.map(({ type }) => type)].flatMap(tagsIn)];
}

/** The types that a function takes, and the functions that work on the same objects, as the compiler sees them. */
function relatedDeclarations(fn: CFunction, { functions, records, enums, opaque }: Declarations): string {
  const objects = tagsOf(fn).filter((tag) => !enums.has(tag));
  const related = [...functions.values()]
    .filter((other) => other === fn || (!other.isStatic && tagsOf(other).some((tag) => objects.includes(tag))))
    .filter(({ member }) => member?.isPublic !== false)
    .slice(0, MOST_FUNCTIONS);
  const signatures = related.map(({ name, returns, parameters }) => {
    const list = parameters.map(({ type, name: parameter }) => declare(type, (type.reference ?? "") + parameter));
    return `${returns.spelling} ${name}(${list.join(", ")});`;
  });
  const types = [...new Set([fn, ...related].flatMap(tagsOf))].flatMap((tag) => {
    const fields = opaque.has(tag) ? undefined : records.get(tag);
    const body = enums.get(tag)?.join(", ") ?? fields?.map(({ type, name }) => `${type.spelling} ${name};`).join(" ");
    return body ? `${tag} { ${body} };` : [];
  });
  return [signatures, types].map((lines) => cutText(lines.join("\n"), SECTION_LIMIT)).join("\n\n");
}

/** A short header is given whole, since its comments say in what order to call things. */
async function describeInterface(project: Project, { fn, declarations }: Facts): Promise<string> {
  const { workspace } = project.run;
  const header = fn.places.find(({ file }) => isHeader(file))?.file;
  if (header && workspace.isWithheld(header)) return "Its header is withheld.";
  const text = header ? await sourceText(project, header) : "";
  const source = header ? `From ${workspace.relative(header)}:\n\n` : "";
  return source + codeBlock(text && text.length <= WHOLE_HEADER_LIMIT ? text : relatedDeclarations(fn, declarations));
}

/** Calls of the function, one a file, with the code around them. Tests and examples show how it is meant to be used. */
async function describeUses(project: Project, { fn }: Facts): Promise<string> {
  const { workspace } = project.run;
  const name = simpleName(fn.name);
  const call = new RegExp(String.raw`\b${escapeRegExp(name)}\s*\(`);
  const uses: string[] = [];
  for (const file of byCloseness(project, project.file, await sourcesMentioning(project, [name]))) {
    const user = (await outlineOf(project, file)).find((other) => other.name !== name && call.test(other.body));
    if (!user || workspace.isWithheld(file)) continue;
    const text = await sourceText(project, file);
    const lineOf = lineFinder(text);
    const line = lineOf(user.open + user.body.search(call));
    const first = Math.max(lineOf(user.at), line - LINES_AROUND_USE);
    const lines = text.split("\n").slice(first - 1, Math.min(lineOf(user.close - 1), line + LINES_AROUND_USE));
    const excerpt = codeBlock(cutText(lines.join("\n"), SECTION_LIMIT / MOST_USES));
    if (uses.push(`In ${user.name} (${workspace.relative(file)}:${first}):\n\n${excerpt}`) >= MOST_USES) break;
  }
  return uses.join("\n\n") || "Nothing in the workspace calls it.";
}

/** What a model needs beside the function's own source to write a harness: types, calls and inputs. */
export async function describeReference({ project, site, facts }: TargetFunction): Promise<string> {
  if (!facts) return "";
  const { workspace } = project.run;
  const shareable = { ...project, files: project.files.filter((file) => !workspace.isWithheld(file)) };
  const samples = await findSamples(shareable, site, []);
  return loadPrompt("fuzz/reference", {
    interface: await describeInterface(project, facts),
    uses: await describeUses(project, facts),
    samples: describeSamples(samples),
  });
}
