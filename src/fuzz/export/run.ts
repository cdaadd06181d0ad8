import { statSync } from "node:fs";
import { isUserError, UserError } from "../../protocol/errors";
import { EXPORT_LANGUAGES, type ExportReport, type ExportRequest } from "../../protocol/fuzz-export";
import type { RunContext } from "../../run/context";
import { listFindings } from "../../run/findings";
import { readText } from "../../workspace/text";
import { languageOf } from "../languages";
import type { ExportedFuzzer } from "./exported-fuzzer";
import { listHarnesses, type SavedHarness, selectHarnesses } from "./harnesses";
import { writeKeeping } from "./kept-files";
import { type ProjectPlan, projectFiles } from "./project-files";
import { findRepository } from "./repository";
import { inputsIn, seedCorpus } from "./seed-corpus";

const LITE_FOLDER = ".clusterfuzzlite";
const NOT_EXPORTED =
  "Only C, C++ and Python are exported. A JavaScript harness needs Faultline's own loader, so fuzz it with Faultline in CI.";

/** Those services do not triage, so such a fuzzer would report a doubtful crash and never get past it. */
async function refuseDoubtful({ workspace }: RunContext, { stopsAt }: ExportedFuzzer): Promise<void> {
  const there = (await listFindings(workspace))
    .map(({ finding }) => finding)
    .filter(({ file, line }) => file === stopsAt?.file && line === stopsAt.line);
  if (there[0] && there.every(({ verdict }) => verdict === "unconfirmed"))
    throw new UserError(
      `It would stop at once on the unconfirmed finding ${there[0].dir}. Name its function to export it all the same.`,
    );
}

async function exportOne(run: RunContext, harness: SavedHarness, isNamed: boolean) {
  const { name, file, corpus } = harness;
  const subject = await languageOf(file).open(run, run.workspace.existing(file), harness.function);
  if (!subject.export) throw new UserError(NOT_EXPORTED);
  const fuzzer = await subject.export({ name, corpus, source: await readText(harness.path) });
  if (!isNamed) await refuseDoubtful(run, fuzzer);
  const { zip, count, dropped } = seedCorpus([...(await inputsIn(corpus)), ...fuzzer.seeds]);
  const cut = dropped > 0 ? [`The ${dropped} longest inputs are not among its seeds, to keep the zip small.`] : [];
  return { ...fuzzer, name, zip: count > 0 ? zip : undefined, count, notes: [...fuzzer.notes, ...cut] };
}

/** Builds each harness here, to learn what it takes. One that does not build is left out, with the reason. */
async function exportEach(
  run: RunContext,
  harnesses: readonly SavedHarness[],
  language: ProjectPlan["language"],
  only: readonly string[],
) {
  const built: ProjectPlan["fuzzers"] = [];
  const { fuzzers, leftOut }: Pick<ExportReport, "fuzzers" | "leftOut"> = { fuzzers: [], leftOut: [] };
  for (const saved of harnesses) {
    const harness = run.workspace.relative(saved.path);
    if (saved.language !== language) {
      const apart = `A project has one language. Export this with --language ${saved.language} and another --out.`;
      leftOut.push({ harness, reason: saved.language ? apart : NOT_EXPORTED });
      continue;
    }
    try {
      const fuzzer = await run.stream.step(
        `export.${saved.name}`,
        "export",
        { function: saved.function },
        () => exportOne(run, saved, only.includes(saved.function) || only.includes(harness)),
        ({ name }) => ({ success: true, summary: `It builds here, and becomes ${name}.` }),
      );
      built.push(fuzzer);
      const { name, count: seeds, notes } = fuzzer;
      fuzzers.push({ name, file: saved.file, function: saved.function, harness, seeds, notes });
    } catch (error) {
      if (!isUserError(error)) throw error;
      leftOut.push({ harness, reason: error.message });
    }
  }
  return { built, fuzzers, leftOut };
}

function nextSteps({ format, repository }: ProjectPlan, dir: string): string[] {
  const helper = "python infra/helper.py";
  if (format === "oss-fuzz") {
    const name = repository.name.toLowerCase();
    return [
      `Fill in primary_contact in project.yaml, and copy ${dir} to projects/${name} in a clone of OSS-Fuzz.`,
      `The Docker image was not built. In that clone, run: ${helper} build_fuzzers ${name}`,
    ];
  }
  return [
    ...(dir === LITE_FOLDER ? [] : [`ClusterFuzzLite looks for these files in ${LITE_FOLDER}. Move them there.`]),
    ...(repository.folder
      ? [
          `ClusterFuzzLite starts at the repository's root, and this is ${repository.folder}. Fuzz and export from there.`,
        ]
      : []),
    `The Docker image was not built. In a clone of OSS-Fuzz, run: ${helper} build_fuzzers --external PATH_TO_THIS_PROJECT`,
  ];
}

/** Writes a ClusterFuzzLite or OSS-Fuzz project from the harnesses in `.faultline`. */
export async function runExport(run: RunContext, request: ExportRequest): Promise<ExportReport> {
  const { workspace } = run;
  const { format = "clusterfuzzlite", only = [], force = false } = request;
  const harnesses = selectHarnesses(workspace, await listHarnesses(workspace), only);
  const repository = await findRepository(run, request.repo);
  if (format === "oss-fuzz" && !repository.url)
    throw new UserError("OSS-Fuzz clones the project, and git names no public origin here. Give its URL with --repo.");
  const usual = format === "oss-fuzz" ? workspace.statePath("oss-fuzz", repository.name.toLowerCase()) : LITE_FOLDER;
  const folder = workspace.absolute(request.out ?? usual);
  const dir = workspace.relative(folder);
  if (folder === workspace.root || statSync(folder, { throwIfNoEntry: false })?.isFile())
    throw new UserError(`The project needs a folder of its own, and ${dir} is not one. Name another with --out.`);

  const countIn = (wanted: string) => harnesses.filter((harness) => harness.language === wanted).length;
  const language = request.language ?? EXPORT_LANGUAGES.reduce((a, b) => (countIn(b) > countIn(a) ? b : a));
  const { built, fuzzers, leftOut } = await exportEach(run, harnesses, language, only);
  if (built.length === 0) {
    const reasons = leftOut.map(({ harness, reason }) => `\n${harness}: ${reason}`);
    throw new UserError(`No harness could be exported, so nothing was written.${reasons.join("")}`);
  }

  const plan = { format, language, repository, fuzzers: built };
  const kept = (await writeKeeping(folder, projectFiles(plan), force)).map(({ name, update }) => ({
    file: `${dir}/${name}`,
    ...(update && { update: `${dir}/${update}` }),
  }));
  return { format, language, dir, fuzzers, leftOut, kept, notes: nextSteps(plan, dir), imageBuilt: false };
}
