import path from "node:path";
import type { Harness, Site } from "../language";
import { BuildError, compile, missingHeaders } from "./compile";
import { mendBuild } from "./configure";
import { isSameName } from "./cpp/names";
import { type Dialect, dialectOf, isSource } from "./dialect";
import { type Draft, Obstacle } from "./draft";
import { prepareFuzzer } from "./engine/fuzzer";
import { type Facts, gatherFacts, type ParsedFile } from "./facts";
import { lackingGenerator } from "./generators";
import { draftHarness, skeletonHarness, tailOf, writeHarness } from "./harness";
import type { Fuzzer } from "./libfuzzer";
import { type Executable, link, storeSource } from "./link";
import type { Project } from "./project";

/** A function that harnesses can be written and built for: the user's target, or a caller tried during triage. */
export interface TargetFunction {
  project: Project;
  site: Site;
  dialect: Dialect;
  /** Its name, fit for a file. Overloads have one each. */
  slug: string;
  /** Undefined if its file does not compile, or an `#if` leaves it out. */
  facts: Facts | undefined;
  harness(repairs: readonly string[]): Harness;
  /** The plan behind a harness, if the rules wrote it. */
  draftOf(harness: Harness): Draft | undefined;
  /** Builds once for each harness. Throws a `BuildError`. */
  fuzzer(harness: Harness): Promise<Fuzzer>;
}

/** A harness of the user's need not be in the target's language. One in C++ has to declare its entry `extern "C"`. */
function dialectOfHarness({ source }: Harness, targets: Dialect): Dialect {
  if (!/\bextern\s*"C"/.test(source)) return /::|faultline\.hpp/.test(source) ? targets : "c";
  return source.includes("__cplusplus") ? targets : "c++";
}

async function buildExecutable(
  target: Pick<TargetFunction, "project" | "site" | "facts" | "dialect">,
  harness: Harness,
): Promise<Executable> {
  const { project, site, facts } = target;
  const { root } = project.run.workspace;
  const file = facts?.unit.file ?? path.resolve(root, site.file);
  const dialect = dialectOfHarness(harness, target.dialect);
  const folders = [...new Set([root, path.dirname(file), project.harnessFolder ?? root])];
  const standard =
    dialect === target.dialect ? (facts?.unit.flags.filter((flag) => flag.startsWith("-std=")) ?? []) : [];
  const access = facts?.fn.member?.isPublic === false && dialect === "c++" ? ["-fno-access-control"] : [];
  try {
    const stored = await storeSource(project, dialect === "c" ? "harness.c" : "harness.cpp", harness.source);
    const unit = await compile(project, stored, file, [
      ...folders.flatMap((folder) => ["-iquote", folder]),
      ...standard,
      ...access,
    ]);
    const own = unit.source.definitions.filter((definition) => definition.file === stored);
    if (
      own.some(
        ({ qualified }) =>
          qualified === site.function || (qualified.includes("::") && isSameName(qualified, site.function)),
      )
    )
      throw new BuildError(`The harness defines ${site.function} itself. It must call the one in ${site.file}.`, "");
    if (!unit.source.definitions.some(({ name }) => name === "LLVMFuzzerTestOneInput")) {
      throw new BuildError("The harness does not define LLVMFuzzerTestOneInput. Add that function.", "");
    }
    return await link(project, unit, isSource(file) ? [file] : []);
  } catch (error) {
    const isInUsersCode = error instanceof BuildError && !/^(?:harness\.c|The harness)/.test(error.message);
    if (!isInUsersCode) throw error;
    if (await mendBuild(project, error)) return buildExecutable(target, harness);
    throw (await lackingGenerator(project, missingHeaders(error))) ?? error;
  }
}

export async function openFunction(
  project: Project,
  site: Site,
  parsed: ParsedFile | BuildError,
): Promise<TargetFunction> {
  const { workspace } = project.run;
  const facts = parsed instanceof BuildError ? undefined : await gatherFacts(project, parsed, site);
  const dialect = facts?.unit.dialect ?? (await dialectOf(project, path.resolve(workspace.root, site.file)));
  const [key = site.function] = [...(facts?.declarations.functions ?? [])].find(([, fn]) => fn === facts?.fn) ?? [];
  const slug = key.replaceAll("::", ".").replace(/[^\w.$]/g, (character) => `%${character.charCodeAt(0).toString(16)}`);
  const fuzzers = new Map<string, Promise<Fuzzer>>();

  const harness = (repairs: readonly string[]): Harness => {
    if (facts) return writeHarness(site, facts, repairs, (file) => workspace.relative(file));
    if (parsed instanceof BuildError) return skeletonHarness(site, dialect, parsed.message);
    if (site.function === "main")
      return skeletonHarness(site, dialect, "main takes a command line, not data. Fuzz a function that it calls.");
    return skeletonHarness(
      site,
      dialect,
      `An #if leaves ${site.function} out of the build. Add the macro that it needs to defines in .faultline/config.yaml.`,
    );
  };

  const draftOf = ({ origin, repairs }: Harness): Draft | undefined => {
    const draft = facts && origin === "rule" ? draftHarness(facts, repairs) : undefined;
    return draft instanceof Obstacle ? undefined : draft;
  };

  const build = async (wanted: Harness): Promise<Fuzzer> => {
    if (wanted.obstacle)
      throw new BuildError(wanted.obstacle, parsed instanceof BuildError ? parsed.log : wanted.obstacle);
    const executable = await buildExecutable({ project, site, facts, dialect }, wanted);
    return prepareFuzzer(project, site, executable, wanted, tailOf(draftOf(wanted)));
  };

  const fuzzer = (wanted: Harness): Promise<Fuzzer> => {
    const built = fuzzers.get(wanted.source) ?? build(wanted);
    fuzzers.set(wanted.source, built);
    return built;
  };
  return { project, site, dialect, slug, facts, harness, draftOf, fuzzer };
}
