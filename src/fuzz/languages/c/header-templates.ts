import path from "node:path";
import { writeAtomic } from "../../../workspace/stored-files";
import { isInside } from "../../../workspace/workspace";
import { digestOf, isForOtherSystem, isSideCode, type Project, runTool, sourceText } from "./project";
import { templatePath } from "./templates";

const TEMPLATE = /(\.h(?:pp)?)\.(?:in|cmake|cmakein|cmake\.in|meson)$/;
const SETTING = /^[ \t]*#[ \t]*(undef|cmakedefine01|cmakedefine|mesondefine)[ \t]+(\w+)(.*)$/gm;
const VARIABLE = /@\w+@|\$\{\w+\}/g;
/** Texts that a program only prints. */
const LABEL = /^(?:(?:GETTEXT_)?PACKAGE\w*|VERSION|LOCALEDIR)$/;
const AUTOCONF_CHECK = /\bAC_(?:CHECK_(?:FUNCS|HEADERS)(?:_ONCE)?|REPLACE_FUNCS)\(\s*\[?([^\],)]*)/g;
/** Macros that write a header with the types of `<stdint.h>`, for compilers that had none. */
const INTEGER_HEADER = /\bA[CX]_(?:NEED|CREATE)_STDINT_H\b(?:\(\s*\[?([\w./-]+))?/;
const OUTPUT_LIMIT = 16 * 1024 * 1024;

/**
 * A template of autoconf, CMake or Meson, filled in without them. It has the headers and the `functions` that this
 * machine has, and every other feature is off.
 */
export function fillTemplate(text: string, functions: ReadonlySet<string>): string {
  const filled = text.replace(SETTING, (line, directive: string, name: string) => {
    const feature = /^HAVE_(?:DECL_)?(\w+)$/.exec(name)?.[1]?.toLowerCase() ?? "";
    const off = directive === "cmakedefine01" ? `#define ${name} 0` : directive === "undef" ? line : "";
    if (feature.endsWith("_h")) {
      const header = feature.replace(/^(sys|arpa|netinet|linux)_/, "$1/").replace(/_h$/, ".h");
      return `#if __has_include(<${header}>)\n#define ${name} 1\n#else\n${off}\n#endif`;
    }
    if (functions.has(feature) || name === "STDC_HEADERS" || name === "_GNU_SOURCE") return `#define ${name} 1`;
    return LABEL.test(name) ? `#define ${name} "0"` : off;
  });
  return filled.replace(VARIABLE, "0");
}

/** The template that autoheader would make of a `configure.ac`, as far as its plain checks go. */
function templateOfAutoconf(script: string): string {
  const checked = [...script.matchAll(AUTOCONF_CHECK)].flatMap(([, names = ""]) => names.match(/[\w/.]+/g) ?? []);
  const standard = ["stdint.h", "stdlib.h", "string.h", "strings.h", "sys/stat.h", "sys/types.h", "unistd.h"];
  const features = [...standard, ...checked].map((name) => `HAVE_${name.toUpperCase().replace(/\W/g, "_")}`);
  const labels = ["PACKAGE", "PACKAGE_NAME", "PACKAGE_STRING", "PACKAGE_VERSION", "PACKAGE_BUGREPORT", "VERSION"];
  const settings = ["_GNU_SOURCE", "STDC_HEADERS", "GETTEXT_PACKAGE", ...labels, ...features];
  return settings.map((name) => `#undef ${name}\n`).join("");
}

async function libraryFunctions(project: Project): Promise<Set<string>> {
  const args = ["-E", "-P", templatePath("system-headers.c")];
  const { stdout } = await runTool(project, project.clang.clang, args, { outputLimit: OUTPUT_LIMIT });
  return new Set(stdout.match(/\b\w+(?=\s*\()/g));
}

/** The text of each header's template, by the header's path from the workspace's root. */
async function findTemplates(project: Project): Promise<Map<string, string>> {
  const { workspace } = project.run;
  const templates = new Map<string, string>();
  const all = [...project.files, ...project.ignored].filter(
    (file) => workspace.contains(file) && !isForOtherSystem(project.file, file),
  );
  for (const file of all.filter((listed) => /^configure\.(?:ac|in)$/.test(path.basename(listed)))) {
    const script = await sourceText(project, file);
    if (!isInside(path.dirname(file), project.file)) continue;
    const add = (header: string, text: string) =>
      templates.set(workspace.relative(path.join(path.dirname(file), header)), text);
    const header = /\bA[CM]_CONFIG_HEADERS?\(\s*\[?([\w./-]+)/.exec(script)?.[1];
    if (header) add(header, templateOfAutoconf(script));
    const integers = INTEGER_HEADER.exec(script);
    if (integers) add(integers[1] ?? "_stdint.h", "#include <inttypes.h>\n");
  }
  for (const file of all.filter((listed) => TEMPLATE.test(listed)))
    templates.set(workspace.relative(file).replace(TEMPLATE, "$1"), await sourceText(project, file));
  return templates;
}

/** Makes each header that exists only as a template, in the build folder. True if there was any. */
export async function fillHeaderTemplates(project: Project): Promise<boolean> {
  // A header of the same name that a port or an example brings along does not take the place of the generated one.
  const usable = project.headers.filter(
    (header) => !isForOtherSystem(project.file, header) && !isSideCode(project, header),
  );
  const known = new Set(usable.map((header) => path.basename(header)));
  const wanted = [...(await findTemplates(project))].filter(
    ([header]) => !known.has(path.basename(header)) && !header.startsWith(".."),
  );
  if (wanted.length === 0) return false;
  const functions = await libraryFunctions(project);
  for (const [header, template] of wanted) {
    const text = fillTemplate(template, functions);
    const made = path.join(project.buildFolder, "generated", digestOf(text), header);
    await writeAtomic(made, text);
    project.headers.push(made);
  }
  return true;
}
