// Works out the class of the object that a method is called on, from declarations in any file.
import { theOnly } from "./class-table";
import type { CodeSymbol } from "./outline";
import type { Located, Site } from "./project";

const SELF = new Set(["this", "self", "Self", "cls"]);
const TYPE_KINDS = new Set(["class", "struct", "type"]);

export interface Receiver {
  /** The classes in which to look for the method, in order. */
  classes: string[];
  /** Its type is a library's, so no method of the workspace is meant. */
  foreign?: boolean;
}

export function isSuper({ call }: Pick<Site, "call">): boolean {
  return call.qualifier === "super" || call.receiverType === "super()";
}

/** Undefined where nothing declares it. */
export function receiverOf(site: Site): Receiver | undefined {
  const { qualifier = "", receiverType, holderType } = site.call;
  const { language } = site.file;
  const table = site.project.classesOf(language);
  const own = enclosingClasses(site);
  if (SELF.has(qualifier)) return { classes: own.flatMap((name) => table.lineage(name)) };
  if (isSuper(site)) return { classes: table.lineage(own[0] ?? "").slice(1), foreign: true };

  if (site.call.form !== "member") return undefined;
  const mayBeOwnField = holderType === undefined ? language.implicitThis : SELF.has(holderType);
  const holders = mayBeOwnField ? own : [holderType && classNamed(holderType, site)];
  const written = receiverType ?? holders.map((holder) => holder && fieldType(holder, qualifier, site)).find(Boolean);
  if (!written) return undefined;
  const type = classNamed(written, site) ?? written;
  const isDefined = definitionsOf(partsOf(type).name, site).length > 0 || table.isExtended(type);
  return { classes: table.lineage(type), foreign: !isDefined && language.libraryTypes?.test(written) };
}

function fieldType(holder: string, field: string, site: Site): string | undefined {
  const table = site.project.classesOf(site.file.language);
  // A method's body may declare the field.
  for (const { file } of table.lineage(holder).flatMap((name) => definitionsOf(name, site)))
    site.project.needWhole(file);
  return table.fieldType(holder, field);
}

/** The classes around the caller, innermost first. */
export function enclosingClasses({ caller }: Pick<Site, "caller">): string[] {
  if (!caller) return [];
  return [...caller.scopes, ...(TYPE_KINDS.has(caller.kind) ? [caller.name] : [])].reverse();
}

/** `written` is a type's name, or stands for a call's result, as `make()` and `Table.open()` do. */
function classNamed(written: string, site: Site): string | undefined {
  if (SELF.has(written)) return enclosingClasses(site)[0];
  const { name, owner } = partsOf(written);
  const named = definitionsOf(name, site).map(({ symbol }) => symbol);
  if (named.some(({ kind }) => TYPE_KINDS.has(kind))) return name;
  if (!written.endsWith("()")) return name;

  const owned = named.filter(({ scopes }) => owner !== undefined && scopes.at(-1) === owner);
  const namesClass = /^\p{Lu}/u.test(owner ?? "") && !SELF.has(owner ?? "");
  return theOnly((owned.length > 0 || namesClass ? owned : named).map(returnedClass));
}

function partsOf(written: string): { name: string; owner: string | undefined } {
  const [name = "", owner] = written.replace("()", "").split(".").reverse();
  return { name, owner };
}

function returnedClass({ returns, scopes }: CodeSymbol): string | undefined {
  return returns && SELF.has(returns) ? scopes.at(-1) : returns;
}

function definitionsOf(name: string, { project, file }: Site): Located[] {
  return project.named(name).filter((found) => found.file.language.family === file.language.family);
}
