import { loadPrompt } from "../../../agent/prompts";
import type { Crash, Harness, Language, Problem, Subject } from "../language";
import { BuildError } from "./compile";
import { configure } from "./configure";
import { CPP_HEADERS, CPP_SOURCES } from "./dialect";
import { describeReference } from "./engine/reference";
import { fuzzRound } from "./engine/round";
import { exportFuzzer } from "./export";
import { describeFunction, parseFile } from "./facts";
import type { Repair } from "./planner";
import { openProject } from "./project";
import { chooseTarget, definitionOf } from "./target";
import { openFunction, type TargetFunction } from "./target-function";
import { supportFiles } from "./templates";
import { brokenArgument } from "./triage/argument-guard";
import { debugLaunch } from "./triage/debug-launch";
import { blame, examine } from "./triage/evidence";
import { minimise } from "./triage/minimise";
import { reach } from "./triage/reach";
import { reproducerFiles } from "./triage/reproducer";
import { replaySaved } from "./triage/saved-finding";

/** The repairs worth trying for a problem, likeliest first. */
function repairsFor({ project }: TargetFunction, problem: Problem, crash: Crash | undefined): Repair[] {
  if (problem === "coverage") return ["vary-options"];
  if (problem !== "crash" || !crash) return ["plain-call", "include-source"];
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
  let reference: Promise<string> | undefined;
  return {
    target: site,
    slug: target.slug,
    extension: target.dialect === "c" ? ".c" : ".cpp",
    guide: loadPrompt(target.dialect === "c" ? "fuzz/c-guide" : "fuzz/cpp-guide"),
    supportFiles: supportFiles(target.dialect),
    analyze: () => describeFunction(project, site, facts, target.draftOf(target.harness([]))),
    reference: () => (reference ??= describeReference(target)),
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
        const { harness: own, units, stubNames: stubs } = (await target.fuzzer(harness)).executable;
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

    fuzz: async (harness, options) => fuzzRound(await target.fuzzer(harness), options, site),
    minimise: async ({ harness, crash }) => minimise(await target.fuzzer(harness), crash),
    async blame(found) {
      const byReport = blame(project, site.function, found);
      const isOpen = byReport.fault === "code" && found.harness.origin !== "rule" && facts;
      const broken = isOpen && (await brokenArgument(target, facts, found));
      return broken ? { fault: "harness", reason: broken } : byReport;
    },
    reach: (found, through) => reach(target, found, through),
    reproducer: async (found, folder) =>
      reproducerFiles(project, (await target.fuzzer(found.harness)).executable, found, folder),
    replay: (folder, finding) => replaySaved(target, folder, finding),
    export: (order) => exportFuzzer(target, order),
    debug: (folder, finding) => debugLaunch(target, folder, finding),
  };
}

/** C and C++, under clang, libFuzzer and the sanitizers. */
export const c: Language = {
  name: "C and C++",
  extensions: [".c", ".h", ...CPP_SOURCES, ...CPP_HEADERS],
  async open(run, named, asked, harnessFolder) {
    const project = await openProject(run, named, harnessFolder);
    const { file, wanted } = await definitionOf(project, named, asked);
    project.file = file;
    await configure(project, { cachedOnly: true });
    const parsed = await parseFile(project, project.file);
    const site = await chooseTarget(project, project.file, parsed, wanted);
    return subjectOf(await openFunction(project, site, parsed));
  },
};
