import { loadPrompt } from "../../../agent/prompts";
import type { Crash, Harness, Language, Problem, Subject } from "../language";
import { BuildError } from "./compile";
import { configure } from "./configure";
import { measureCoverage } from "./coverage";
import { describeFunction, parseFile } from "./facts";
import { fuzz } from "./libfuzzer";
import { minimise } from "./minimise";
import type { Repair } from "./planner";
import { openProject } from "./project";
import { reach } from "./reach";
import { reproducerFiles } from "./reproducer";
import { chooseTarget, definingFile } from "./target";
import { openFunction, type TargetFunction } from "./target-function";
import { template } from "./templates";
import { blame, examine } from "./verdict";

/** The repairs worth trying for a problem, likeliest first. */
function repairsFor({ project }: TargetFunction, problem: Problem, crash: Crash | undefined): Repair[] {
  if (problem === "coverage") return ["vary-options"];
  if (problem !== "crash" || !crash) return ["include-source"];
  const evidence = examine(project, crash);
  if (evidence.isOnHarnessStack) return ["roomy-results"];
  if (!/free/.test(crash.kind)) return [];
  return evidence.passesThrough("faultline_release") || evidence.passesThrough("fclose")
    ? ["keep-results", "keep-buffers"]
    : ["keep-results"];
}

function subjectOf(target: TargetFunction): Subject {
  const { project, site, facts } = target;
  const { workspace } = project.run;
  return {
    target: site,
    extension: ".c",
    guide: loadPrompt("fuzz/c-guide"),
    supportFiles: { "faultline.h": template("faultline.h") },
    analyze: () => describeFunction(project, site, facts, target.draftOf(target.harness([]))),
    prototype: async () => target.harness([]),

    async repair(harness, problem, crash): Promise<Harness | undefined> {
      if (harness.obstacle || harness.origin === "user") return undefined;
      // Where a model's harness is broken, the one by rule is the way back.
      const candidates =
        harness.origin === "model"
          ? problem === "coverage"
            ? []
            : [target.harness([])]
          : repairsFor(target, problem, crash).map((repair) => target.harness([...harness.repairs, repair]));
      return candidates.find(({ source, obstacle }) => !obstacle && source !== harness.source);
    },

    async build(harness) {
      try {
        const { harness: own, units, stubs } = (await target.fuzzer(harness)).executable;
        const included = own.source.definitions.map(({ file }) => file).filter((file) => file === project.file);
        const sources = new Set([...included, ...units.map(({ file }) => file)]);
        const notes =
          stubs.length > 0
            ? [`Nothing defines ${stubs.join(", ")}. An input that reaches one of them ends there.`]
            : [];
        return { ok: true, sources: [...sources].map((file) => workspace.relative(file)), notes };
      } catch (error) {
        if (error instanceof BuildError) return { ok: false, reason: error.message, log: error.log };
        throw error;
      }
    },

    async fuzz(harness, options) {
      const fuzzer = await target.fuzzer(harness);
      const fuzzing = await fuzz(fuzzer, options);
      const coverage = fuzzing.failure ? undefined : await measureCoverage(fuzzer, options.corpus, site);
      return { ...fuzzing, ...(coverage && { coverage }) };
    },

    minimise: async ({ harness, crash }) => minimise(await target.fuzzer(harness), crash),
    blame: async (found) => blame(project, site.function, found),
    reach: (found, through) => reach(target, found, through),
    reproducer: async (harness, folder) =>
      reproducerFiles(project, (await target.fuzzer(harness)).executable, harness.source, folder),
  };
}

/** C, under clang, libFuzzer and AddressSanitizer. */
export const c: Language = {
  name: "C",
  extensions: [".c", ".h"],
  async open(run, named, wanted, harnessFolder) {
    const project = await openProject(run, named, harnessFolder);
    project.file = await definingFile(project, named, wanted);
    await configure(project, { cachedOnly: true });
    const parsed = await parseFile(project, project.file);
    const site = await chooseTarget(project, project.file, parsed, wanted);
    return subjectOf(await openFunction(project, site, parsed));
  },
};
