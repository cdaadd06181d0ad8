import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { z } from "zod";
import { type EnvironmentSpec, environmentNeeds, findEnvironment } from "./conda-environment";
import { findProgram, isExecutable, type Machine, namesIn } from "./machine";
import { probe } from "./probe";
import type { Search } from "./search";

const NODE_ENVIRONMENT: EnvironmentSpec = {
  name: "node",
  contents: "Node.js",
  packages: ["nodejs=22"],
  programs: ["node", "npm"],
};

/** Where nvm, fnm, Volta, asdf and mise keep their versions, under the home folder. */
const MANAGERS = [
  ".nvm/versions/node",
  ".local/share/fnm/node-versions",
  "Library/Application Support/fnm/node-versions",
  ".volta/tools/image/node",
  ".asdf/installs/nodejs",
  ".local/share/mise/installs/node",
];
const PINS: Record<string, RegExp> = {
  ".nvmrc": /^\s*v?(\d[\d.]*)/,
  ".node-version": /^\s*v?(\d[\d.]*)/,
  ".tool-versions": /^node(?:js)?\s+(\d[\d.]*)/m,
  "package.json": /"volta"\s*:\s*\{[^}]*"node"\s*:\s*"(\d[\d.]*)"/,
};

const DESCRIBE = `JSON.stringify({
  path: process.execPath,
  version: process.versions.node,
  arch: process.arch,
  glibc: (process.report.excludeNetwork = true, process.report.getReport().header.glibcVersionRuntime),
  hasHooks: "register" in require("module"),
})`;
const description = z.object({
  /** The program itself, behind any version manager's shim. */
  path: z.string(),
  version: z.string(),
  arch: z.string(),
  glibc: z.string().optional(),
  hasHooks: z.boolean(),
});
export type NodeProgram = z.infer<typeof description>;

/** The version that the nearest file at or above `folder` asks for. */
function pinnedVersion(folder: string): string | undefined {
  const names = namesIn(folder);
  for (const [name, pattern] of Object.entries(PINS).filter(([file]) => names.includes(file))) {
    try {
      const version = pattern.exec(readFileSync(path.join(folder, name), "utf8"))?.[1];
      if (version) return version;
    } catch {
      // What cannot be read pins nothing.
    }
  }
  return folder === path.dirname(folder) ? undefined : pinnedVersion(path.dirname(folder));
}

/** The programs to try, best first. None comes from the project, since they are tried outside the sandbox. */
export function nodeCandidates(machine: Machine, project: string): string[] {
  const { HOME, NVM_DIR } = machine.env;
  const parents = MANAGERS.map((folder) => path.join(HOME || homedir(), folder));
  const managed = [...(NVM_DIR ? [path.join(NVM_DIR, "versions/node")] : []), ...parents]
    .flatMap((parent) => namesIn(parent).map((name) => ({ version: name.replace(/^v/, ""), parent, name })))
    .sort((a, b) => b.version.localeCompare(a.version, "en", { numeric: true }));
  const programsOf = (versions: typeof managed): string[] =>
    versions.flatMap(({ parent, name }) =>
      ["bin", "installation/bin"].map((bin) => path.join(parent, name, bin, "node")),
    );
  const pin = pinnedVersion(project);
  const installed = findEnvironment(NODE_ENVIRONMENT, machine);
  const candidates = [
    ...programsOf(managed.filter(({ version }) => pin && `${version}.`.startsWith(`${pin}.`))),
    findProgram("node", machine),
    ...programsOf(managed),
    installed && path.join(installed, "bin/node"),
  ];
  return [...new Set(candidates)].filter((file): file is string => file !== undefined && isExecutable(file));
}

/** The Node.js that the project's code runs on. Never this process's own, which in an editor is Electron. */
export async function searchNode(machine: Machine, project: string): Promise<Search<NodeProgram>> {
  let tooOld: NodeProgram | undefined;
  for (const candidate of nodeCandidates(machine, project)) {
    const { ok, output } = await probe(candidate, ["-p", DESCRIBE], machine, { NODE_OPTIONS: "" });
    const line = ok ? /^\{.*\}$/m.exec(output)?.[0] : undefined;
    const node = line === undefined ? undefined : description.safeParse(JSON.parse(line)).data;
    if (node?.hasHooks) return { found: node };
    tooOld ??= node;
  }
  const cause = tooOld
    ? `Fuzzing JavaScript needs Node.js 18.19, 20.6 or later, and ${tooOld.path} is ${tooOld.version}.`
    : "Node.js is not installed.";
  return { problem: { cause, needs: await environmentNeeds(NODE_ENVIRONMENT, machine) } };
}
