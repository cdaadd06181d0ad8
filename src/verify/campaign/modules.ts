import { statSync } from "node:fs";
import { posix } from "node:path";
import type { VerifyCampaignRequest } from "../../protocol/campaign";
import { UserError } from "../../protocol/errors";
import { changesSince } from "../../run/campaign/changes";
import { showLeftOut } from "../../run/campaign/display";
import { ownFiles } from "../../run/campaign/own-code";
import type { RunContext } from "../../run/context";
import { isInside } from "../../workspace/workspace";
import { listSource } from "../design/find-top";
import { RtlLibrary, VERILOG_FILE } from "../design/rtl-library";
import { instantiatedNames, outline, typedPorts } from "../design/rtl-text";

const DEFAULT_OUT = "verification";
const BENCH_PATH = /(^|\/)(tb|dv|sim|formal|verif\w*|testbench\w*|unity_test|old|backup)\/|(^|[/_])tb[_.][^/]*$/i;
const RTL_INPUT = /\.(s?vh?|svi|vlog|verilog|inc|mem|hex)$/i;

/** A module to verify, with what to compile for it and where its results go. */
export interface Module {
  name: string;
  file: string;
  source: string;
  out: string;
}

/**
 * The changed files, and those that use one through an instance, a package, an interface, a macro, an include or a
 * memory image. A file that declares a name itself does not take it from another.
 */
export function filesAffected(texts: ReadonlyMap<string, string>, changed: Iterable<string>): Set<string> {
  const files = [...texts].map(([file, text]) => {
    const { declarations, macros, packagesUsed } = outline(text);
    const offers = [...declarations.map(({ name }) => name), ...macros.map((name) => `\`${name}`)];
    const quoted = [...text.matchAll(/"([^"\n]+\.\w+)"/g)].map(([, name = ""]) => `"${posix.basename(name)}`);
    const inBodies = declarations.flatMap(({ body }) => [
      ...instantiatedNames(body),
      ...typedPorts(body).map(({ type }) => type),
    ]);
    const uses = [...inBodies, ...packagesUsed, ...quoted, ...(text.match(/`\w+/g) ?? [])];
    return { file, offers, uses: new Set(uses.filter((name) => !offers.includes(name))) };
  });
  const affected = new Set(changed);
  // A set's iterator also visits what is added on the way.
  for (const file of affected) {
    const offers = [`"${posix.basename(file)}`, ...(files.find((each) => each.file === file)?.offers ?? [])];
    for (const user of files) if (offers.some((name) => user.uses.has(name))) affected.add(user.file);
  }
  return affected;
}

async function textsOf(library: RtlLibrary, files: readonly string[]): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  for (const file of files) texts.set(file, await library.text(file).catch(() => ""));
  return texts;
}

/** The modules with ports in a folder, a filelist or a file, or those among them that a change bears on. */
export async function findModules(run: RunContext, request: VerifyCampaignRequest): Promise<Module[]> {
  const { workspace } = run;
  const { source, changed } = request;
  const out = workspace.relative(workspace.absolute(request.out ?? DEFAULT_OUT));
  const matters = (file: string) => file === source || (RTL_INPUT.test(file) && !isInside(out, file));
  const changes = changed === undefined ? undefined : await changesSince(run, changed, source, matters);
  if (changes?.size === 0) return [];

  const isFolder = statSync(workspace.absolute(source)).isDirectory();
  const list = await listSource(workspace, source);
  const library = new RtlLibrary(workspace, list);
  const files = isFolder
    ? (await ownFiles(workspace, source, list.files)).filter((file) => !BENCH_PATH.test(posix.relative(source, file)))
    : list.files;
  const found = [...(await textsOf(library, files))].flatMap(([file, text]) => {
    const names = outline(text).declarations.flatMap(({ name, hasPorts }) => (hasPorts ? name : []));
    return [...new Set(names)].map((name) => ({ name, file }));
  });
  if (found.length === 0 && !changes) {
    throw new UserError(
      `${source === "." ? "This folder" : source} has no Verilog module with ports, outside of testbenches, examples and vendored code. Name the folder that holds the design.`,
    );
  }
  const isLeftOut = (file: string) => !files.includes(file) && !isInside(out, file) && (changes?.has(file) ?? true);
  showLeftOut(run.stream, list.files.filter(isLeftOut), files);
  const modules = found.map(({ name, file }) => {
    const hasNamesake = found.some((other) => other.name === name && other.file !== file);
    const folder = hasNamesake ? `${name}-${file.replace(VERILOG_FILE, "").replace(/\W+/g, "-")}` : name;
    return { name, file, source: isFolder ? file : source, out: posix.join(out, folder) };
  });
  // A filelist's defines and include folders bear on all that it lists.
  if (!changes || (changes.has(source) && !VERILOG_FILE.test(source))) return modules;
  const others = (await workspace.listFiles()).filter((file) => RTL_INPUT.test(file) && !/\.(mem|hex)$/i.test(file));
  const affected = filesAffected(await textsOf(library, [...new Set([...list.files, ...others])]), changes.keys());
  return modules.filter(({ file }) => affected.has(file));
}
