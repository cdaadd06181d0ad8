// The lexers and parsers that a project's build makes with flex and bison. They go into the build folder.
import { existsSync } from "node:fs";
import { mkdir, readdir } from "node:fs/promises";
import path from "node:path";
import which from "which";
import { writeAtomic } from "../../../workspace/stored-files";
import { BuildError } from "./compile";
import { isHeader, isSource } from "./dialect";
import { digestOf, isBuildFile, isSideCode, type Project, runTool, sourceText } from "./project";

interface Generator {
  tool: string;
  /** The group matches where the output is C++. */
  extension: RegExp;
  /** The lines of a build file that hold its options, and those options that change names or meaning. */
  flagLines: RegExp;
  flags: RegExp;
  headerFlag: string;
  /** What code may call its header, with `%` for the grammar's name. */
  headers: string[];
}

const GENERATORS: readonly Generator[] = [
  {
    tool: "flex",
    extension: /\.(?:l|lex|(ll|lpp))$/,
    flagLines: /LFLAGS|LEX/i,
    flags: /(?<=[\s"=])(?:-P ?|--prefix=)\w+|(?<=[\s"=])-i\b/g,
    headerFlag: "--header-file=",
    headers: ["%.h", "%.yy.h", "%.lex.h", "lex.%.h", "lex.yy.h", "%.hpp", "%.hh"],
  },
  {
    tool: "bison",
    extension: /\.(?:y|(yy|ypp))$/,
    flagLines: /YFLAGS|YACC|BISON/i,
    flags: /(?<=[\s"=])(?:-p ?|--name-prefix=)\w+/g,
    headerFlag: "--defines=",
    headers: ["%.h", "%.tab.h", "y.tab.h", "%.hpp", "%.hh", "%.tab.hpp", "%.tab.hh"],
  },
];

interface Grammar {
  file: string;
  stem: string;
  generator: Generator;
}

const made = new WeakMap<Project, string[]>();

/** The grammars whose output is not in the workspace. */
function findGrammars(project: Project): Grammar[] {
  return project.files.flatMap((file) => {
    const generator = GENERATORS.find(({ extension }) => extension.test(file));
    if (!generator || isSideCode(project, file)) return [];
    const { dir, name: stem } = path.parse(file);
    const outputs = [stem, `${stem}.tab`, `${stem}.yy`, `lex.${stem}`, generator.tool === "flex" ? "lex.yy" : "y.tab"];
    const isOutput = (other: string) =>
      isSource(other) && path.dirname(other) === dir && outputs.includes(path.parse(other).name);
    return project.files.some(isOutput) ? [] : { file, stem, generator };
  });
}

function headerNames({ stem, generator }: Grammar): string[] {
  return generator.headers.map((name) => name.replace("%", () => stem));
}

/** The options that the build files beside a grammar give: on a line that names it, or else for all grammars. */
async function statedFlags(project: Project, { file, generator }: Grammar): Promise<string[]> {
  const beside = project.files.filter((other) => isBuildFile(other) && path.dirname(other) === path.dirname(file));
  const texts = await Promise.all(beside.map((other) => sourceText(project, other)));
  const stated = texts
    .flatMap((text) => text.replace(/\\\r?\n/g, " ").split("\n"))
    .filter((line) => generator.flagLines.test(line) && line.match(generator.flags));
  const line = stated.find((one) => one.includes(path.basename(file))) ?? stated[0];
  return line?.match(generator.flags)?.map((flag) => flag.replace(" ", "")) ?? [];
}

/** Returns what it made. A grammar may name its outputs itself, so each has a folder of its own. */
async function generate(project: Project, grammar: Grammar): Promise<string[]> {
  const { file, stem, generator } = grammar;
  const flags = await statedFlags(project, grammar);
  const folder = path.join(project.buildFolder, "generated", digestOf(file, await sourceText(project, file), ...flags));
  const [header, done] = [`${stem}.generated.h`, path.join(folder, "done")];
  if (!existsSync(done)) {
    await mkdir(folder, { recursive: true });
    const output = path.join(folder, stem + (generator.extension.exec(file)?.[1] ? ".cpp" : ".c"));
    const args = [...flags, generator.headerFlag + header, "-o", output, file];
    if ((await runTool(project, generator.tool, args, { cwd: folder })).exitCode !== 0) return [];
    const taken = new Set([...project.headers.map((other) => path.basename(other)), ...(await readdir(folder))]);
    for (const name of headerNames(grammar).filter((wanted) => !taken.has(wanted)))
      await writeAtomic(path.join(folder, name), `#include "${header}"\n`);
    await writeAtomic(done, "");
  }
  return (await readdir(folder)).map((name) => path.join(folder, name));
}

/** Runs each generator that is installed, once for a project. True if that gave it new headers. */
export async function runGenerators(project: Project): Promise<boolean> {
  if (made.has(project)) return false;
  const files: string[] = [];
  made.set(project, files);
  for (const grammar of findGrammars(project))
    if (await which(grammar.generator.tool, { nothrow: true })) files.push(...(await generate(project, grammar)));
  project.headers.push(...files.filter(isHeader));
  return files.length > 0;
}

export async function generatedSources(project: Project): Promise<string[]> {
  await runGenerators(project);
  return made.get(project)?.filter(isSource) ?? [];
}

/** The error to give where a missing header or symbol would come from a grammar that could not be run. */
export async function lackingGenerator(project: Project, names: readonly string[]): Promise<BuildError | undefined> {
  const done = (await generatedSources(project)).map((file) => path.parse(file).name);
  for (const grammar of findGrammars(project).filter(({ stem }) => !done.includes(stem))) {
    const { tool } = grammar.generator;
    const code = await sourceText(project, grammar.file);
    const entry = tool === "flex" ? /yy(?:lex|_scan|restart|in$)/ : /yyparse$/;
    const defines = (name: string) =>
      new RegExp(String.raw`^\w.*\b${name.replace(/\W/g, ".")}\s*\([^;]*$`, "m").test(code);
    const name = names.find((one) => headerNames(grammar).includes(one) || entry.test(one) || defines(one));
    if (!name) continue;
    const relative = project.run.workspace.relative(grammar.file);
    const fix = (await which(tool, { nothrow: true }))
      ? `${tool} failed on it. Run the project's own build once`
      : `${tool} is not installed. Install ${tool}, or run the project's own build once`;
    return new BuildError(`${name} is generated from ${relative}, and ${fix}.`, "");
  }
  return undefined;
}
