import { readFile, rm } from "node:fs/promises";
import path from "node:path";
import { writeAtomic } from "../../../workspace/stored-files";
import { type AstNode, astNode } from "./ast";
import { compileError, scratchFile, type Unit } from "./compile";
import { readCppDeclarations } from "./cpp/declarations";
import { withoutStandardNamespace } from "./cpp/outline";
import { type Declarations, readDeclarations } from "./declarations";
import { blank } from "./outline";
import { LINE_MARKER } from "./preprocessed";
import { digestOf, type Project, runTool } from "./project";

const AST_LIMIT = 400 * 1024 * 1024;
const USER_NAMESPACE = "faultline_user";
/** Part of each cached tree's name. It changes when `astNode` keeps more. */
const TREE_FORMAT = "1";

/** Trims a tree to what is read, and moves its offsets back by the length of what was put before the skeleton. */
function trimmed(json: string, shift: number): unknown {
  return JSON.parse(json.replaceAll(`${USER_NAMESPACE}::`, ""), (key, value) => {
    if (key === "range") return undefined;
    if (key === "offset") return value - shift;
    return /Stmt$|Expr$/.test(value?.kind ?? "") ? { kind: value.kind } : value;
  });
}

/** The top-level declarations in `before + skeleton`, from the cache if they were asked for before. */
async function syntaxTree(project: Project, flags: string[], before: string, skeleton: string): Promise<AstNode[]> {
  const digest = digestOf(TREE_FORMAT, project.clang.version, ...flags, before, skeleton);
  const cached = path.join(project.buildFolder, "trees", `${digest}.json`);
  const known = await readFile(cached, "utf8")
    .then((text) => astNode.parse(JSON.parse(text)))
    .catch(() => undefined);
  if (known) return known.inner ?? [];

  const file = await scratchFile(project, ".i");
  await writeAtomic(file, Buffer.from(before + skeleton, "latin1"));
  // Emptied bodies make errors of their own, and the tree is printed all the same.
  const args = [...flags, "-w", "-ferror-limit=0", "-fsyntax-only", "-Xclang", "-ast-dump=json", file];
  const result = await runTool(project, project.clang.clang, args, { outputLimit: AST_LIMIT });
  await rm(file);
  if (!result.stdout || result.truncated) throw compileError(project, result.stderr);
  const tree = astNode.parse(trimmed(result.stdout, before.length));
  await writeAtomic(cached, JSON.stringify(tree));
  return tree.inner ?? [];
}

/** Asks clang for the types of everything that a unit declares. */
export async function declarationsOf(project: Project, { flags, source, dialect }: Unit): Promise<Declarations> {
  const meaning = flags.filter((flag) => /^-(?:std=|f|m)/.test(flag));
  if (dialect === "c") return readDeclarations(await syntaxTree(project, meaning, "", source.skeleton), source);

  // The tree of the standard library takes hundreds of megabytes, and clang can only filter by name. So the system's
  // headers go first, and the user's code into a namespace that changes no meaning.
  const filter = [
    "-x",
    "c++-cpp-output",
    "-fdelayed-template-parsing",
    "-Xclang",
    `-ast-dump-filter=${USER_NAMESPACE}`,
  ];
  const before = `# 1 "system" 3\n${source.systemText.replace(LINE_MARKER, "")}\ninline namespace ${USER_NAMESPACE} {\n`;
  const skeleton = `${withoutStandardNamespace(source.skeleton).replace(LINE_MARKER, blank)}\n}\n`;
  return readCppDeclarations(await syntaxTree(project, [...meaning, ...filter], before, skeleton), source);
}
