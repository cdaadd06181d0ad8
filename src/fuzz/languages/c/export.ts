import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { shellWords } from "../../../process/toolchain/shell-words";
import { UserError } from "../../../protocol/errors";
import { isInside } from "../../../workspace/workspace";
import type { ExportedFuzzer, FuzzerOrder } from "../../export/exported-fuzzer";
import { inputsIn } from "../../export/seed-corpus";
import { exportTemplate } from "../../export/template";
import type { Crash } from "../language";
import { BuildError, type Unit } from "./compile";
import { crashesIn, isRemark } from "./engine/crash";
import { isExtraLibrary, packagesOf } from "./export-packages";
import { type Needs, needsOf, pathWord, placeOf, portableFlags, portableLibrary, scrubbed } from "./export-tree";
import { type Fuzzer, REPLAY_ARGUMENTS, runFuzzer } from "./libfuzzer";
import { stubsSource } from "./link";
import { digestOf, type Project } from "./project";
import type { TargetFunction } from "./target-function";
import { supportFiles } from "./templates";

const DRIVER = "faultline-driver.c";
const OPTIONS = {
  // The sanitizer's report still gets through.
  libfuzzer: { close_fd_mask: 3 },
  asan: { allocator_may_return_null: 1, detect_odr_violation: 0 },
};

async function build(target: TargetFunction, source: string): Promise<Fuzzer> {
  const byRule = target.harness([]);
  try {
    return await target.fuzzer(byRule.source === source ? byRule : { source, origin: "user", repairs: [] });
  } catch (error) {
    throw error instanceof BuildError ? new UserError(`It does not build: ${error.message}`) : error;
  }
}

async function faultsUnder(fuzzer: Fuzzer, folders: readonly string[]): Promise<Crash[]> {
  const args = ["-runs=0", ...REPLAY_ARGUMENTS, "-close_fd_mask=3", ...folders.filter((folder) => existsSync(folder))];
  const { stderr } = await runFuzzer(fuzzer, args, { asanOptions: ["detect_leaks=1"], env: { FAULTLINE_LEAKS: "1" } });
  return crashesIn(fuzzer.project, stderr, new Uint8Array());
}

/** Runs the seeds once. ClusterFuzz stops at the first crash or leak, whoever's fault it is. */
async function trySeeds(fuzzer: Fuzzer, corpus: string) {
  const faults = await faultsUnder(fuzzer, [corpus, fuzzer.seeds]);
  const crash = faults.find((fault) => !isRemark(fault));
  const leaks = (crash ? await faultsUnder(fuzzer, [corpus]) : faults).some(({ kind }) => kind === "leak");
  const place = crash?.site ? ` at ${crash.site.file}:${crash.site.line}` : "";
  const notes = [
    crash && `A seed shows the ${crash.kind}${place}, so the fuzzer stops at once until that is fixed.`,
    leaks && "Its seeds already leak, which would end every run, so it does not look for leaks.",
  ];
  return { leaks, stopsAt: crash?.site, notes: notes.filter((note) => typeof note === "string") };
}

/** The commands that compile each source, and the objects that they leave. Fuzzers with a source in common share its object. */
function compileCommands(sources: readonly { word: string; stem: string; isCpp?: boolean; flags: string[] }[]) {
  const objects = sources.map(
    ({ word, stem, flags }) => `${stem.replace(/[^\w-]+/g, "_")}-${digestOf(word, ...flags).slice(0, 8)}.o`,
  );
  const commands = sources.map(({ word, isCpp, flags }, index) =>
    `compile_${isCpp ? "cxx" : "c"} ${objects[index]} ${word} ${shellWords(flags)}`.trimEnd(),
  );
  return { commands, objects: objects.map((object) => `"$WORK/${object}"`) };
}

/** Copies of what a checkout lacks, and the commands that make it ready to compile. */
async function preparation(
  project: Project,
  { missing, recoded }: Needs,
): Promise<Pick<ExportedFuzzer, "files" | "setUp">> {
  const files: ExportedFuzzer["files"] = {};
  const setUp = missing.size > 0 ? [exportTemplate("c-generated.sh")] : [];
  for (const [place, file] of missing) {
    // Under its own name, a build of the project might take it for the real one.
    const saved = `generated/${place}.txt`;
    const bytes = await readFile(file);
    const text = bytes.toString();
    files[saved] = scrubbed(project, text) === text ? bytes : scrubbed(project, text);
    setUp.push(`restore ${shellWords([saved, pathWord(place)])}`);
  }
  if (recoded.length > 0)
    setUp.push(exportTemplate("c-utf16.sh"), ...recoded.map((place) => `from_utf16 ${shellWords([pathWord(place)])}`));
  return { files, setUp };
}

/** A harness may include a header by a path that only this machine has. */
function portableHarness(project: Project, source: string): string {
  return source.replace(/^([ \t]*#[ \t]*include[ \t]*")([^"\n]+)"/gm, (line, start: string, header: string) => {
    const file = path.resolve(project.run.workspace.root, header);
    const place = (path.isAbsolute(header) || isInside(project.buildFolder, file)) && placeOf(project, file);
    return place ? `${start}${place}"` : line;
  });
}

function ownFiles({ project, executable: { harness, stubs } }: Fuzzer, name: string, source: string) {
  const support = supportFiles(harness.dialect);
  return {
    ...support,
    "faultline.h": support["faultline.h"] + exportTemplate("temporary-files.h"),
    [DRIVER]: exportTemplate(DRIVER),
    [name + path.extname(harness.file)]: portableHarness(project, source),
    ...(stubs.length > 0 && { [`${name}-stubs.c`]: stubsSource(stubs) }),
  };
}

/** Builds a harness as a fuzz run would, and says how to do the same with the compilers of OSS-Fuzz. */
export async function exportFuzzer(target: TargetFunction, order: FuzzerOrder): Promise<ExportedFuzzer> {
  const { project } = target;
  const { name, source, corpus } = order;
  const fuzzer = await build(target, source);
  const { harness, units, stubs, stubNames } = fuzzer.executable;
  const needs = await needsOf(project, [harness, ...units], harness);
  const libraries = fuzzer.executable.libraries.flatMap((flag) => portableLibrary(project, flag));
  const extras = libraries.filter(isExtraLibrary);
  await fuzzer.addSamples?.();
  const trial = await trySeeds(fuzzer, corpus);

  const own = (file: string, flags: string[] = []) => ({
    word: `"$fuzzers/${file}"`,
    stem: path.parse(file).name,
    flags,
  });
  const asBuilt = ({ dialect, flags }: Unit) => ({ isCpp: dialect === "c++", flags: portableFlags(project, flags) });
  const { commands, objects } = compileCommands([
    own(DRIVER, trial.leaks ? ["-DFAULTLINE_IGNORE_LEAKS"] : []),
    { ...own(name + path.extname(harness.file)), ...asBuilt(harness) },
    ...units.map((unit) => ({
      word: shellWords([pathWord(placeOf(project, unit.file) ?? "")]),
      stem: path.parse(unit.file).name,
      ...asBuilt(unit),
    })),
    ...(stubs.length > 0 ? [own(`${name}-stubs.c`)] : []),
  ]);

  const external = [harness, ...units].flatMap((unit) => unit.externalHeaders);
  const installed = needs.system.filter((file) => external.some((header) => file.endsWith(`/${header}`)));
  const packages = await packagesOf(project, installed, extras);
  const { files, setUp } = await preparation(project, needs);
  const linker = extras.length > 0 ? "link_with_libraries" : "link_fuzzer";
  const notes = [
    ...trial.notes,
    stubs.length > 0 && `Nothing defines ${stubNames.join(", ")}. An input that reaches one of them ends there.`,
    needs.missing.size > 0 &&
      `It uses copies of ${[...needs.missing.keys()].join(", ")}, as generated on this machine.`,
    extras.length > 0 &&
      packages.length === 0 &&
      `It links ${extras.join(" ")}. Have the Dockerfile install what that needs.`,
  ];
  return {
    files: { ...ownFiles(fuzzer, name, source), ...files },
    setUp: [
      exportTemplate("c-functions.sh"),
      ...(extras.length > 0 ? [exportTemplate("c-libraries.sh")] : []),
      ...setUp,
    ],
    commands: [...commands, `${linker} ${name} ${objects.join(" ")} ${shellWords(libraries)}`],
    seeds: await inputsIn(fuzzer.seeds),
    dictionary: fuzzer.dictionary ? await readFile(fuzzer.dictionary, "utf8") : "",
    options: OPTIONS,
    packages,
    stopsAt: trial.stopsAt,
    notes: notes.filter((note) => typeof note === "string"),
  };
}
