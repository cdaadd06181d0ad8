import path from "node:path";
import { writeAtomic } from "../../../workspace/stored-files";
import type { Harness, Site } from "../language";
import { BuildError, compile } from "./compile";
import { configure } from "./configure";
import { reachableCode } from "./coverage";
import { type Draft, Obstacle } from "./draft";
import { type Facts, gatherFacts, type ParsedFile } from "./facts";
import { draftHarness, skeletonHarness, tailOf, writeHarness } from "./harness";
import type { Fuzzer } from "./libfuzzer";
import { type Executable, link, storeSource } from "./link";
import type { Project } from "./project";
import { dictionaryOf, earlierCrashes, findSamples, writeSeeds } from "./seeds";

/** A C function that harnesses can be written and built for: the user's target, or a caller tried during triage. */
export interface TargetFunction {
  project: Project;
  site: Site;
  /** Undefined if its file does not compile, or an `#if` leaves it out. */
  facts: Facts | undefined;
  harness(repairs: readonly string[]): Harness;
  /** The plan behind a harness, if the rules wrote it. */
  draftOf(harness: Harness): Draft | undefined;
  /** Builds once for each harness. Throws a `BuildError`. */
  fuzzer(harness: Harness): Promise<Fuzzer>;
}

async function buildExecutable(project: Project, site: Site, harness: Harness): Promise<Executable> {
  const { root } = project.run.workspace;
  const file = path.resolve(root, site.file);
  const folders = [...new Set([root, path.dirname(file), project.harnessFolder ?? root])];
  try {
    const stored = await storeSource(project, "harness.c", harness.source);
    const unit = await compile(
      project,
      stored,
      file,
      folders.flatMap((folder) => ["-iquote", folder]),
    );
    const own = unit.source.definitions.filter((definition) => definition.file === stored).map(({ name }) => name);
    if (own.includes(site.function))
      throw new BuildError(`The harness defines ${site.function} itself. It must call the one in ${site.file}.`, "");
    if (!unit.source.definitions.some(({ name }) => name === "LLVMFuzzerTestOneInput")) {
      throw new BuildError("The harness does not define LLVMFuzzerTestOneInput. Add that function.", "");
    }
    return await link(project, unit, file.endsWith(".c") ? [file] : []);
  } catch (error) {
    const isInUsersCode = error instanceof BuildError && !/^(?:harness\.c|The harness)/.test(error.message);
    if (isInUsersCode && (await configure(project))) return buildExecutable(project, site, harness);
    throw error;
  }
}

export async function openFunction(
  project: Project,
  site: Site,
  parsed: ParsedFile | BuildError,
): Promise<TargetFunction> {
  const { workspace } = project.run;
  const facts = parsed instanceof BuildError ? undefined : await gatherFacts(project, parsed, site.function);
  const fuzzers = new Map<string, Promise<Fuzzer>>();

  const harness = (repairs: readonly string[]): Harness => {
    if (facts) return writeHarness(site, facts, repairs, (file) => workspace.relative(file));
    if (parsed instanceof BuildError) return skeletonHarness(site, parsed.message);
    if (site.function === "main")
      return skeletonHarness(site, "main takes a command line, not data. Fuzz a function that it calls.");
    return skeletonHarness(
      site,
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
    const executable = await buildExecutable(project, site, wanted);
    const tail = tailOf(draftOf(wanted));
    const seeds = `${executable.path}.seeds`;
    const given = (wanted.seeds ?? []).map((seed) => Buffer.from(seed));
    await writeSeeds(seeds, [...given, ...(await findSamples(project))], tail.total);
    await writeSeeds(seeds, await earlierCrashes(project), 0);
    const own = executable.harness.source.definitions.filter(({ file }) => file === executable.harness.file);
    const words = dictionaryOf([...own, ...reachableCode(project, executable, site.function)]);
    const dictionary = words ? `${executable.path}.dict` : undefined;
    if (dictionary) await writeAtomic(dictionary, words);
    return { project, executable, seeds, dictionary, guessedBytes: tail.guessed, skips: { leastSize: 0, zeroTail: 0 } };
  };

  const fuzzer = (wanted: Harness): Promise<Fuzzer> => {
    const built = fuzzers.get(wanted.source) ?? build(wanted);
    fuzzers.set(wanted.source, built);
    return built;
  };
  return { project, site, facts, harness, draftOf, fuzzer };
}
