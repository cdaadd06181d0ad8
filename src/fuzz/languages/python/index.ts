import { randomUUID } from "node:crypto";
import path from "node:path";
import { loadPrompt } from "../../../agent/prompts";
import { shellWords } from "../../../process/toolchain/shell-words";
import { UserError } from "../../../protocol/errors";
import type { RunContext } from "../../../run/context";
import { writeAtomic } from "../../../workspace/stored-files";
import { isInside } from "../../../workspace/workspace";
import type { FuzzerOrder } from "../../export/exported-fuzzer";
import { fillTemplate } from "../common/template";
import type { Script } from "../interpreted/script";
import { subjectOf } from "../interpreted/subject";
import type { Language, Site } from "../language";
import { describeFunction, describeReference } from "./description";
import { findDoubt } from "./doubts";
import { exceptionRules, loadFailure, SLIPS } from "./exceptions";
import { exportFuzzer } from "./export";
import { firstHarness, repairedHarness, variantOf } from "./harnesses";
import { isInstalled, openProject, type Project, templatePath } from "./project";
import { type Facts, readFunction } from "./reading";

const MOST_CALLERS = 3;
/** Three times Python's own limit. */
const OVERFLOW_DEPTH = 3000;
/** The order of a set must not differ between a crash and its replay. */
const VARIABLES = { PYTHONHASHSEED: "0", PYTHONUTF8: "1", PYTHONDONTWRITEBYTECODE: "1", PYTHONSAFEPATH: undefined };

/** The driver's `Setup`, in faultline_driver/events.py. */
function setupOf({ run: { workspace }, tools, harnessFolder }: Project, facts: Facts) {
  const [top = workspace.root] = facts.roots;
  const [name = ""] = path.relative(top, facts.file).split(path.sep);
  return {
    workspace: workspace.root,
    roots: [...facts.roots, ...(harnessFolder ? [harnessFolder] : [])],
    package: facts.module.replace(/\..*/, ""),
    home: path.join(top, name),
    own: [...workspace.roots],
    foreign: [
      workspace.statePath(),
      templatePath(""),
      tools.atheris,
      ...tools.folders.map((folder) => path.join(folder, "lib")),
    ],
    atheris: tools.atheris,
    target: [facts.file, facts.line],
    reachable: facts.reachable,
  };
}

async function openCallers(project: Project, facts: Facts, through: readonly Omit<Site, "line">[]): Promise<Script[]> {
  const { workspace } = project.run;
  const named = through.map((site) => ({ ...site, file: workspace.absolute(site.file) }));
  const callers: Script[] = [];
  for (const site of named.length > 0
    ? named.filter(({ file }) => project.files.includes(file))
    : facts.publicCallers) {
    const caller = await readFunction(project, site.file, site.function).catch((error: unknown) => {
      if (!(error instanceof UserError)) throw error;
    });
    if (caller?.isPublic && caller.variants.length > 0) callers.push(scriptOf(project, caller));
    if (callers.length === MOST_CALLERS) break;
  }
  return callers;
}

function scriptOf(project: Project, facts: Facts): Script {
  const { run, tools } = project;
  const { workspace } = run;
  const setup = setupOf(project, facts);
  const setupFile = path.join(run.dir, `python-${randomUUID()}.json`);
  let isWritten: Promise<void> | undefined;
  const isIn = (folders: readonly string[], file: string) => folders.some((folder) => isInside(folder, file));

  const script: Script = {
    run,
    target: { file: workspace.relative(facts.file), line: facts.line, function: facts.function },
    slug: facts.function,
    extension: ".py",
    guide: loadPrompt("fuzz/python-guide"),
    supportFiles: { "faultline_input.py": fillTemplate(templatePath("faultline_input.py")) },
    exceptions: exceptionRules(facts),
    overflowDepth: OVERFLOW_DEPTH,
    analyze: () => describeFunction(workspace, facts),
    reference: () => describeReference(script, facts),
    prototype: () => firstHarness(script, facts),
    repair: (harness, problem) => repairedHarness(script, facts, harness, problem),
    samples: async () => facts.samples.map((hex) => Buffer.from(hex, "hex")),
    words: async () => facts.words.map((hex) => Buffer.from(hex, "hex")),
    tail: (harness) => variantOf(facts, harness)?.tail ?? 0,
    doubt: (found, thrown) => findDoubt(script, facts, found, thrown),
    publicCallers: (through) => openCallers(project, facts, through),

    isUserCode: (file) =>
      path.isAbsolute(file) &&
      (isInside(setup.home, file) || (isIn(setup.own, file) && !isIn(setup.foreign, file) && !isInstalled(file))),

    async driver() {
      isWritten ??= writeAtomic(setupFile, JSON.stringify(setup));
      await isWritten;
      const args = [templatePath("faultline_drive.py"), setupFile];
      const reads = [...tools.folders, tools.atheris, setup.home, ...setup.roots];
      return { command: tools.executable, args, env: VARIABLES, reads };
    },

    loadFailure(thrown) {
      const frame = thrown.stack.find(({ file }) => script.isUserCode(file));
      return loadFailure(thrown, tools.executable, frame && `${workspace.relative(frame.file)}:${frame.line}`);
    },

    async reproducer({ harness, crash }, folder, thrown) {
      const finding = {
        workspace: path.relative(folder, workspace.root),
        roots: setup.roots.map((root) => workspace.relative(root)),
        package: setup.package,
        kind: crash.kind,
        raised: thrown !== undefined && thrown.origin !== "operation",
        slips: SLIPS,
      };
      const python = workspace.contains(tools.executable) ? workspace.relative(tools.executable) : tools.executable;
      const atheris = harness.source.includes("atheris") ? `PYTHONPATH=${shellWords([tools.atheris])} ` : "";
      return {
        files: {
          "reproduce.py": fillTemplate(templatePath("faultline_reproduce.py")),
          "reproduce.json": `${JSON.stringify(finding, null, 2)}\n`,
        },
        command: fillTemplate(templatePath("reproduce-command.sh"), { python: shellWords([python]), atheris }).trim(),
      };
    },
  };
  return script;
}

/** `file` is absolute. Throws a UserError if it has no such function. */
export async function openScript(run: RunContext, file: string, wanted: string | undefined, harnessFolder?: string) {
  const project = await openProject(run, file, harnessFolder);
  const facts = await readFunction(project, file, wanted);
  const script = scriptOf(project, facts);
  return Object.assign(script, { export: (order: FuzzerOrder) => exportFuzzer(project, script, facts, order) });
}

/** Python, under Atheris and the project's own interpreter. */
export const python: Language = {
  name: "Python",
  extensions: [".py"],
  async open(...request) {
    const script = await openScript(...request);
    return { ...subjectOf(script), export: script.export };
  },
};
