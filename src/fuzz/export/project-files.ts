import { posix } from "node:path";
import { stringify } from "yaml";
import { shellWords } from "../../process/toolchain/shell-words";
import type { ExportFormat, ExportLanguage } from "../../protocol/fuzz-export";
import type { ExportedFuzzer } from "./exported-fuzzer";
import type { Files } from "./kept-files";
import { PLATFORMS } from "./platforms";
import type { Repository } from "./repository";
import { exportTemplate } from "./template";

export interface ProjectPlan {
  format: ExportFormat;
  language: ExportLanguage;
  repository: Repository;
  /** `zip` is the seed corpus, unless that is empty. */
  fuzzers: (ExportedFuzzer & { name: string; zip: Uint8Array | undefined })[];
}

const TOOL_RULES = {
  ".gitignore": "# The build needs all of these, whatever the project ignores elsewhere.\n!*\n",
  ".gitattributes": "# Scripts and seeds must reach the image as they are.\n* -text\n",
  "fuzzers/.ignore": "# Keeps searches, and Faultline, from taking these for the project's own code.\n*\n",
};

function optionsText(options: ExportedFuzzer["options"]): string {
  const sections = Object.entries(options).map(([section, values]) => {
    const lines = Object.entries(values).map(([key, value]) => `${key} = ${value}\n`);
    return `[${section}]\n${lines.join("")}`;
  });
  return sections.join("\n");
}

/** The files that ClusterFuzz looks for beside a fuzzer, by its name. */
function companions({ name, zip, dictionary, options }: ProjectPlan["fuzzers"][number]): Files {
  const all = {
    [`${name}_seed_corpus.zip`]: zip,
    [`${name}.dict`]: dictionary,
    [`${name}.options`]: optionsText(options),
  };
  return Object.fromEntries(Object.entries(all).flatMap(([file, content]) => (content ? [[file, content]] : [])));
}

function buildScript({ format, repository, fuzzers }: ProjectPlan): string {
  const done = new Set<string>();
  const once = (commands: readonly string[]) => commands.filter((command) => !done.has(command) && done.add(command));
  const setUp = once(fuzzers.flatMap((fuzzer) => fuzzer.setUp)).map((command) => command.trimEnd());
  const builds = fuzzers.map((fuzzer) => {
    const copied = Object.keys(companions(fuzzer)).map((file) => `"$fuzzers/${file}"`);
    const copy = copied.length > 0 ? [`cp ${copied.join(" ")} "$OUT/"`] : [];
    return [`# ${fuzzer.name}`, ...once(fuzzer.commands), ...copy].join("\n");
  });
  return exportTemplate("build.sh", {
    project: shellWords([posix.join(repository.name, format === "oss-fuzz" ? repository.folder : "")]),
    commands: [...setUp, ...builds].join("\n\n"),
  });
}

function dockerfile({ format, language, repository: { name, url = "" }, fuzzers }: ProjectPlan): string {
  const packages = [...new Set(fuzzers.flatMap((fuzzer) => fuzzer.packages))].sort();
  return exportTemplate(`${format}.Dockerfile`, {
    image: PLATFORMS[language].image,
    install: packages.length > 0 ? `RUN apt-get update && apt-get install -y ${shellWords(packages)}\n` : "",
    name,
    url: shellWords([url]),
  });
}

function projectYaml({ format, language, repository: { url } }: ProjectPlan): string {
  const built = { language, fuzzing_engines: ["libfuzzer"], sanitizers: ["address", "undefined"] };
  if (format === "clusterfuzzlite") return stringify(built);
  const known = stringify({ homepage: url?.replace(/\.git$/, ""), main_repo: url, ...built });
  return `${known}# OSS-Fuzz needs a maintainer's address, which must have a Google account.\nprimary_contact: ""\n`;
}

/** Every file of the project, by its path in the folder. */
export function projectFiles(plan: ProjectPlan): Files {
  const own = plan.fuzzers.flatMap((fuzzer) => Object.entries({ ...fuzzer.files, ...companions(fuzzer) }));
  return {
    Dockerfile: dockerfile(plan),
    "build.sh": buildScript(plan),
    "project.yaml": projectYaml(plan),
    ...TOOL_RULES,
    ...Object.fromEntries(own.map(([name, content]) => [`fuzzers/${name}`, content])),
  };
}
