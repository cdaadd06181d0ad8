import { readFile } from "node:fs/promises";
import path from "node:path";
import { shellWords } from "../../../process/toolchain/shell-words";
import { UserError } from "../../../protocol/errors";
import { readText } from "../../../workspace/text";
import { isInside } from "../../../workspace/workspace";
import type { ExportedFuzzer, FuzzerOrder } from "../../export/exported-fuzzer";
import { inputsIn } from "../../export/seed-corpus";
import { fillTemplate } from "../common/template";
import { runInputs } from "../interpreted/driver";
import { prepareFuzzer } from "../interpreted/fuzzer";
import type { Script } from "../interpreted/script";
import { SLIPS } from "./exceptions";
import { type Project, templatePath } from "./project";
import type { Facts } from "./reading";

const SUPPORT = ["faultline_export.py", "faultline_input.py", "faultline_reproduce.py"];

/** A packed program knows a function only by the last part of its name. */
const lastName = (name = ""): string => name.replace(/.*\./, "");

async function installCommands({ run: { workspace } }: Project): Promise<string[]> {
  const read = (name: string) => readText(workspace.absolute(name)).catch(() => "");
  // A pyproject.toml may hold nothing but the settings of tools.
  const isPackage = (await read("setup.py")) || /^\[(?:project|build-system)\]/m.test(await read("pyproject.toml"));
  return [
    ...((await read("requirements.txt")) ? ["pip3 install -r requirements.txt"] : []),
    ...(isPackage ? ["pip3 install -e ."] : []),
  ];
}

function ownModules({ files }: Project, roots: readonly string[]): string[] {
  const tops = roots.flatMap((root) =>
    files.filter((file) => isInside(root, file)).map((file) => path.relative(root, file).replace(/[./].*/s, "")),
  );
  return [...new Set(tops.filter(Boolean))].sort();
}

/** Loads a harness as a fuzz run would, and says how to pack it with the image's `compile_python_fuzzer`. */
export async function exportFuzzer(
  project: Project,
  script: Script,
  facts: Facts,
  order: FuzzerOrder,
): Promise<ExportedFuzzer> {
  const { workspace } = project.run;
  const { name, source } = order;
  if (!project.files.includes(facts.file) || !facts.roots.every((root) => isInside(workspace.root, root)))
    throw new UserError(`${script.target.file} is ignored by git, or its package starts outside the workspace.`);
  if (/^ +raise NotImplementedError$/m.test(source))
    throw new UserError("The harness is unfinished. Call the function in it.");
  const fuzzer = await prepareFuzzer(script, { source, origin: "user", repairs: [] });
  const { failure } = await runInputs(fuzzer, []);
  if (failure) throw new UserError(`It does not load: ${script.loadFailure(failure)}`);

  const harness = `harness_${name.replaceAll("-", "_")}`;
  const rules = {
    own: ownModules(project, facts.roots),
    slips: SLIPS,
    promises: facts.promises.map(({ classes, within }) => [classes, lastName(within)]),
    suppressions: fuzzer.suppressions.map((suppressed) => lastName(suppressed)),
  };
  const values = { function: facts.function, harness, rules: JSON.stringify(rules, null, 4) };
  const searched = facts.roots.map((root) => `"$project"/${shellWords([workspace.relative(root)])}`);
  // PyInstaller sees neither a package's data files nor the modules that it imports by a computed name.
  const collected = shellWords(["--collect-all", facts.module.replace(/\..*/, "")]);
  const pack = `compile_python_fuzzer "$fuzzers/${name}.py" ${collected}`;
  return {
    files: {
      ...Object.fromEntries(SUPPORT.map((file) => [file, fillTemplate(templatePath(file))])),
      [`${harness}.py`]: source,
      [`${name}.py`]: fillTemplate(templatePath("exported-fuzzer.txt"), values),
    },
    setUp: await installCommands(project),
    commands: [`PYTHONPATH=${['"$fuzzers"', ...searched].join(":")} ${pack}`],
    seeds: await inputsIn(fuzzer.seeds),
    dictionary: fuzzer.dictionary ? await readFile(fuzzer.dictionary, "utf8") : "",
    options: {},
    packages: [],
    notes: [],
  };
}
