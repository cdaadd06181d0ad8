import path from "node:path";
import { maskCode } from "./outline";
import { byCloseness, type Project, sourceText } from "./project";

export type Dialect = "c" | "c++";

export const CPP_SOURCES = [".cpp", ".cc", ".cxx", ".c++", ".cp"];
export const CPP_HEADERS = [".hpp", ".hh", ".hxx", ".h++", ".ipp", ".tpp", ".tcc", ".inl"];

/** Standards to try in turn where the project states none. Old code has `register` and `throw(X)`, which C++17 refuses. */
export const CPP_STANDARDS = ["-std=gnu++17", "-std=gnu++20", "-std=gnu++11"];

const PRIVATE_HEADER = /(?:^|[/_.-])(?:internals?|int|priv\w*|impl|details?)(?:[/_.-]|$)/i;
const ONLY_CPP = /\bnamespace\s*\w*\s*\{|\btemplate\s*<|\bclass\s+\w[\w\s]*[:{]|\w::\w|\b(?:public|private)\s*:/;
const FOR_CPP_ONLY = /^[ \t]*#[ \t]*if(?:def|[ \t]+defined)[ \t(]*__cplusplus\b[\s\S]*?^[ \t]*#[ \t]*(?:endif|else)/gm;

function hasExtension(file: string, extensions: readonly string[]): boolean {
  return extensions.includes(path.extname(file).toLowerCase());
}

/** By custom, `.C` in capitals is C++. */
export function isCppSource(file: string): boolean {
  return file.endsWith(".C") || hasExtension(file, CPP_SOURCES);
}

/** True for a C or C++ file that is compiled by itself. */
export function isSource(file: string): boolean {
  return file.endsWith(".c") || isCppSource(file);
}

export function isHeader(file: string): boolean {
  return hasExtension(file, [".h", ...CPP_HEADERS]);
}

/** True if the path says that the header is for the library's own use. */
export function isPrivateHeader(file: string): boolean {
  return PRIVATE_HEADER.test(file);
}

/** The language to compile a file as. A `.h` file is C++ if it reads so, or if the sources nearest to it are. */
export async function dialectOf(project: Project, file: string): Promise<Dialect> {
  if (isCppSource(file) || hasExtension(file, CPP_HEADERS)) return "c++";
  if (!isHeader(file)) return "c";
  const text = await sourceText(project, file);
  if (ONLY_CPP.test(maskCode(text.replace(FOR_CPP_ONLY, "")))) return "c++";
  if (text.includes("__cplusplus")) return "c";
  const [nearest] = byCloseness(project, file, project.files.filter(isSource));
  return nearest && isCppSource(nearest) ? "c++" : "c";
}
