import { existsSync } from "node:fs";
import { cp, readdir, rm } from "node:fs/promises";
import path from "node:path";
import which from "which";
import { inTurn } from "../../../run/turns";
import { writeAtomic } from "../../../workspace/stored-files";
import { isInside } from "../../../workspace/workspace";
import { type BuildError, missingHeaders } from "./compile";
import { readCompileDatabase } from "./compile-database";
import { isHeader } from "./dialect";
import { runGenerators } from "./generators";
import { fillHeaderTemplates } from "./header-templates";
import { digestOf, type Project, runTool, sourceText } from "./project";

const MOST_FILES = 20_000;
const TIMEOUT_MS = 5 * 60_000;
const CONFIGURE_INPUT =
  /\.(?:in|cmake|cmakein|m4)$|\/(?:configure|config\.(?:guess|sub)|install-sh|ltmain\.sh|missing|compile|depcomp)$/;
const EXTRA =
  /^(?!.*(?:SKIP|DISABLE|WITHOUT|NO_)).*(?:^|_)(?:TEST(?:S|ING)?|BENCHMARKS?|EXAMPLES?|SAMPLES?|DOCS?|FUZZ\w*)(?:_|$)/i;
const SCRIPTS = ["CMakeLists.txt", "configure"];

/** The configure scripts above the file, outermost first. */
function findScripts(project: Project): string[] {
  return [...project.files, ...project.ignored]
    .filter((file) => SCRIPTS.includes(path.basename(file)) && isInside(path.dirname(file), project.file))
    .sort((a, b) => path.dirname(a).length - path.dirname(b).length);
}

/** Turns off the tests, examples and manuals of a CMake project. They often need what is not installed or checked out. */
async function withoutExtras(project: Project, script: string): Promise<string[]> {
  const options = [...(await sourceText(project, script)).matchAll(/^\s*option\s*\(\s*(\w+)/gim)].map(
    ([, name = ""]) => name,
  );
  return ["BUILD_TESTING", ...options.filter((name) => EXTRA.test(name))].map((name) => `-D${name}=OFF`);
}

/** Runs one script in a copy of its folder, since such scripts write among the sources. */
async function configureCopy(project: Project, script: string, copy: string): Promise<boolean> {
  const folder = path.dirname(script);
  const files = [...project.files, ...project.ignored.filter((file) => CONFIGURE_INPUT.test(file))].filter((file) =>
    isInside(folder, file),
  );
  const isCMake = script.endsWith(".txt");
  if (files.length > MOST_FILES || (isCMake && !(await which("cmake", { nothrow: true })))) return false;

  await rm(copy, { recursive: true, force: true });
  for (const file of files)
    await cp(file, path.join(copy, path.relative(folder, file)), { dereference: true, preserveTimestamps: true });
  const { clang, clangxx } = project.clang;
  const [command, args]: [string, string[]] = isCMake
    ? [
        "cmake",
        [
          "-S",
          ".",
          "-B",
          "faultline-build",
          "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
          "-DCMAKE_POLICY_VERSION_MINIMUM=3.5",
          ...(await withoutExtras(project, script)),
        ],
      ]
    : ["sh", ["./configure"]];
  const result = await project.run.stream.step(
    `configure.${path.basename(copy)}`,
    "configure",
    { file: project.run.workspace.relative(script) },
    () =>
      runTool(project, command, args, {
        cwd: copy,
        env: { CC: clang, CXX: clangxx },
        timeoutMs: TIMEOUT_MS,
        makesLinks: true,
      }),
    ({ exitCode, stdout, stderr }) => ({
      success: exitCode === 0,
      summary: exitCode === 0 ? "Configured a copy of the project." : "The project's configure step failed.",
      details: stdout + stderr,
    }),
  );
  return result.exitCode === 0;
}

async function adopt(project: Project, folder: string, copy: string): Promise<void> {
  const original = (file: string) => {
    const mapped = path.join(folder, path.relative(copy, file));
    return isInside(copy, file) && existsSync(mapped) ? mapped : undefined;
  };
  const made = (await readdir(copy, { recursive: true }))
    .map((file) => path.join(copy, file))
    .filter((file) => !original(file));
  project.headers.push(...made.filter(isHeader));
  const databases = made.filter((file) => path.basename(file) === "compile_commands.json");
  for (const { file, flags } of await readCompileDatabase(project.run.workspace, databases)) {
    project.database.push({
      file: original(file) ?? file,
      flags: flags.map((flag) => (path.isAbsolute(flag) && original(flag)) || flag),
    });
  }
}

/**
 * Gets generated headers and flags from the project's own configure step, which is slow, so only when a build has
 * failed without them. With `cachedOnly` it takes just what an earlier run left. True if the project gained any.
 */
export function configure(project: Project, { cachedOnly = false } = {}): Promise<boolean> {
  // The targets of a campaign share the copy, which each would remove under the others.
  return inTurn(project.buildFolder, () => configureAlone(project, cachedOnly));
}

async function configureAlone(project: Project, cachedOnly: boolean): Promise<boolean> {
  if (project.isConfigured || project.database.some(({ file }) => file === project.file)) return false;
  const failed: [string, string][] = [];
  for (const script of findScripts(project)) {
    const copy = path.join(project.buildFolder, "configured", digestOf(script, await sourceText(project, script)));
    const done = `${copy}.done`;
    const isDone = existsSync(done) && existsSync(copy);
    if (!isDone && (cachedOnly || !(await configureCopy(project, script, copy)))) {
      if (existsSync(copy)) failed.push([path.dirname(script), copy]);
      continue;
    }
    if (!isDone) await writeAtomic(done, "");
    await adopt(project, path.dirname(script), copy);
    project.isConfigured = true;
    return true;
  }
  if (cachedOnly && failed.length === 0) return false;
  project.isConfigured = !cachedOnly;
  // A step that fails late has often made its headers by then.
  const before = project.headers.length;
  for (const [folder, copy] of failed) await adopt(project, folder, copy);
  return (await fillHeaderTemplates(project)) || project.headers.length > before;
}

/** Runs those of the project's own steps that may mend a failed build. True if it is worth another try. */
export async function mendBuild(project: Project, failure: BuildError): Promise<boolean> {
  return (missingHeaders(failure).length > 0 && (await runGenerators(project))) || configure(project);
}
