import path from "node:path";
import which from "which";
import type { Unit } from "../compile";
import { type Project, runTool } from "../project";

/** Linker flags that might provide an installed header, by pkg-config and then by the header's own name. */
export async function libraryCandidates(project: Project, units: readonly Unit[]): Promise<string[][]> {
  const headers = new Set(units.flatMap((unit) => unit.externalHeaders));
  const names = new Set(
    [...headers]
      .map((header) => (header.split("/")[0] ?? "").replace(/\.h\w*$/, ""))
      .filter((name) => /^\w[\w+-]*$/.test(name)),
  );
  const hasPkgConfig = await which("pkg-config", { nothrow: true });
  const candidates: string[][] = [];
  for (const name of names) {
    for (const module of hasPkgConfig ? [name, `lib${name}`] : []) {
      const { exitCode, stdout } = await runTool(project, "pkg-config", ["--libs", module]);
      if (exitCode === 0) candidates.push(stdout.trim().split(/\s+/).filter(Boolean));
    }
    const library = `lib${name.replace(/^lib|lib$/, "")}.${process.platform === "darwin" ? "dylib" : "so"}`;
    const { stdout } = await runTool(project, project.clang.clang, [`-print-file-name=${library}`]);
    if (path.isAbsolute(stdout.trim())) candidates.push([`-l${name.replace(/^lib|lib$/, "")}`]);
  }
  return candidates;
}

export function configuredLibraries({ config, run }: Project): string[] {
  return config.libraries.map((name) =>
    /\/|\.(?:a|so|dylib)$/.test(name) ? run.workspace.absolute(name) : `-l${name.replace(/^-l/, "")}`,
  );
}
