import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import type { Simulation } from "../../../process/toolchain/simulation";
import type { Sources } from "../../design/design";
import { type CompilerRun, fileArguments, runCompiler } from "../compiler";
import type { Simulator } from "../simulator";
import { parseMessages } from "./messages";
import { parseProgram } from "./program";
import { readDesign } from "./read-design";

const PROGRAM = "icarus.vvp";
/** Icarus takes a default timescale only from a command file. bench/icarus.py writes the same one. */
const COMMAND_FILE = { name: "icarus.cmd", text: "+timescale+1ns/1ps\n" };

function sourceArguments(sources: Sources): string[] {
  return [
    ...[sources.language === "verilog" ? "-g2005" : "-g2012", "-gsupported-assertions"],
    ...["-s", sources.top, "-c", COMMAND_FILE.name],
    ...sources.includeDirs.map((folder) => `-I${folder}`),
    ...Object.entries(sources.defines).map(([name, value]) => `-D${name}=${value}`),
    ...Object.entries(sources.overrides).map(([name, value]) => `-P${sources.top}.${name}=${value}`),
    ...fileArguments(sources),
  ];
}

/** Icarus Verilog: four states and true delays, but no coverage, and less of SystemVerilog. */
export function icarus(run: CompilerRun, tools: Simulation): Simulator {
  async function compile(mode: string[], sources: Sources, folder: string) {
    await writeFile(path.join(folder, COMMAND_FILE.name), COMMAND_FILE.text);
    const command = tools.icarus?.iverilog ?? "iverilog";
    const args = [...mode, "-Wall", "-Wno-timescale", ...sourceArguments(sources)];
    return runCompiler(run, tools, { title: "Icarus", command, args, folder, parseMessages });
  }

  return {
    name: "icarus",
    title: "Icarus",

    async elaborate(sources, folder) {
      const { errors } = await compile(["-pfileline=1", "-o", PROGRAM], sources, folder);
      if (errors.length > 0) return { errors };
      const program = parseProgram(await readFile(path.join(folder, PROGRAM), "utf8"));
      const lines = new Map<string, string[]>();
      for (const file of [...sources.files, ...sources.includes]) {
        lines.set(file, (await readFile(path.join(folder, file), "utf8")).split("\n"));
      }
      return { value: readDesign(program, sources.top, lines) };
    },

    async lint(sources, folder) {
      const { errors, warnings } = await compile(["-tnull"], sources, folder);
      return errors.length > 0 ? { errors } : { value: warnings };
    },

    buildArguments: sourceArguments,
    readCoverage: async () => undefined,
  };
}
