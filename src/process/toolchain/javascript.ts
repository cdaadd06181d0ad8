import { existsSync } from "node:fs";
import path from "node:path";
import { type EnvironmentSpec, environmentNeeds, findEnvironment, folderRecipe } from "./conda-environment";
import type { Step } from "./install-step";
import { findProgram, isExecutable, type Machine } from "./machine";
import { type NodeProgram, searchNode } from "./node";
import { failureLine, probe } from "./probe";
import { NATIVE_WINDOWS, type Search } from "./search";

const JAZZER_VERSION = "4.0.0";
/** From npm. TypeScript reads and compiles the code, and 6 is its last release that runs in Node. */
const ENGINE: EnvironmentSpec = {
  name: "jazzer",
  contents: "Jazzer.js and TypeScript",
  packages: [`@jazzer.js/core@${JAZZER_VERSION}`, `@jazzer.js/fuzzer@${JAZZER_VERSION}`, "typescript@6.0.3"],
  programs: [],
};

/** What Jazzer.js's addon was linked against. On an older system, Node starts through a newer glibc's own loader. */
const LEAST_GLIBC = "2.38";
const SYSROOTS: Record<string, { platform: string; triple: string; loader: string }> = {
  x64: { platform: "linux-64", triple: "x86_64-conda-linux-gnu", loader: "ld-linux-x86-64.so.2" },
  arm64: { platform: "linux-aarch64", triple: "aarch64-conda-linux-gnu", loader: "ld-linux-aarch64.so.1" },
};
/** That loader does not know where the system keeps the other libraries that Node and its addons use. */
const SYSTEM_LIBRARIES = ["/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib64", "/usr/lib"];

/** What fuzzes JavaScript on this machine. Paths are absolute. */
export interface JavaScriptTools {
  node: NodeProgram;
  /** The command that starts a Node in which the addon loads. */
  fuzzingNode: string[];
  /** libFuzzer, as Jazzer.js's addon. */
  addon: string;
  /** The `node_modules` that holds Jazzer.js and TypeScript. */
  packages: string;
  /** The installations that all of these lie in. */
  folders: string[];
}

function glibcOf({ arch, glibc }: NodeProgram) {
  const sysroot = glibc === undefined ? undefined : SYSROOTS[arch];
  if (!sysroot) return undefined;
  const spec: EnvironmentSpec = {
    name: "glibc",
    contents: "a newer glibc for Jazzer.js",
    packages: [`sysroot_${sysroot.platform}=2.39`, "libstdcxx"],
    programs: [],
  };
  return { ...sysroot, spec };
}

async function missing(node: NodeProgram, machine: Machine): Promise<Search<never>> {
  const cause = "Jazzer.js, which fuzzes JavaScript, is not installed.";
  const beside = path.join(path.dirname(node.path), "npm");
  const npm = isExecutable(beside) ? beside : findProgram("npm", machine);
  if (!npm) return { problem: { cause, fix: "Install npm, which fetches it, and try again." } };
  // npm finds its Node on PATH, where an editor may not have it.
  const [command = npm, ...start] = findProgram("node", machine) ? [npm] : [node.path, npm];
  const options = ["--ignore-scripts", "--no-audit", "--no-fund", "--global=false", "--loglevel=error"];
  const fill = (folder: string): Step[] => [
    {
      purpose: `Install ${ENGINE.contents} from npm`,
      command,
      args: [...start, "install", "--prefix", folder, ...options, ...ENGINE.packages],
    },
  ];
  const isOld = (node.glibc ?? LEAST_GLIBC).localeCompare(LEAST_GLIBC, "en", { numeric: true }) < 0;
  const glibc = isOld ? glibcOf(node) : undefined;
  const rest = glibc && (await environmentNeeds(glibc.spec, machine));
  return { problem: { cause, needs: { ...rest, recipes: [folderRecipe(ENGINE, fill, machine)] } } };
}

/** Finds the project's Node and the engine, and proves that the one loads the other. */
export async function searchJavaScript(machine: Machine, project: string): Promise<Search<JavaScriptTools>> {
  if (machine.platform === "win32") return { problem: NATIVE_WINDOWS };
  const search = await searchNode(machine, project);
  if ("problem" in search) return search;
  const node = search.found;
  const engine = findEnvironment(ENGINE, machine);
  if (!engine) return missing(node, machine);

  const packages = path.join(engine, "node_modules");
  const addon = path.join(packages, `@jazzer.js/fuzzer/prebuilds/fuzzer-${machine.platform}-${node.arch}.node`);
  const ways = [{ fuzzingNode: [node.path], folders: [engine] }];
  const glibc = glibcOf(node);
  const newer = glibc && findEnvironment(glibc.spec, machine);
  if (glibc && newer) {
    const libraries = path.join(newer, glibc.triple, "sysroot/lib64");
    const searched = [libraries, path.join(newer, "lib"), machine.env.LD_LIBRARY_PATH, ...SYSTEM_LIBRARIES];
    const folders = searched.filter((folder) => folder && (folder.includes(":") || existsSync(folder))).join(":");
    const fuzzingNode = [path.join(libraries, glibc.loader), "--library-path", folders, node.path];
    ways.push({ fuzzingNode, folders: [engine, newer] });
  }

  let failure = "";
  for (const way of ways) {
    const [command = node.path, ...args] = way.fuzzingNode;
    const trial = await probe(command, [...args, "-e", "require(process.argv[1])", addon], machine, {
      NODE_OPTIONS: "",
    });
    if (trial.ok) return { found: { node, addon, packages, ...way } };
    failure = /^Error: (.*)/m.exec(trial.output)?.[1] ?? failureLine(trial.output);
  }
  if (glibc && !newer && /GLIBC|CXXABI/.test(failure)) {
    const cause = "Jazzer.js needs a newer glibc than this system's.";
    return { problem: { cause, needs: await environmentNeeds(glibc.spec, machine) } };
  }
  const fix = `It runs on macOS and on Linux with glibc, on x86-64 and arm64. If this is one, delete ${engine} and try again.`;
  return { problem: { cause: `Jazzer.js does not load in ${node.path}: ${failure}`, fix } };
}

/** For `doctor`. */
export async function checkJavaScript(machine: Machine, project: string): Promise<Search<string>> {
  const search = await searchJavaScript(machine, project);
  if ("problem" in search) return search;
  const { node, fuzzingNode } = search.found;
  const through = fuzzingNode.length > 1 ? ", through a newer glibc in Faultline's cache" : "";
  return { found: `Node.js ${node.version} (${node.path}) with Jazzer.js ${JAZZER_VERSION}${through}` };
}
