import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import path from "node:path";
import type { Simulation } from "../../../process/toolchain/simulation";
import type { Sources } from "../../design/design";
import { type CompilerRun, fileArguments, runCompiler } from "../compiler";
import type { Simulator } from "../simulator";
import { parseCoverage } from "./coverage";
import { parseMessages } from "./messages";
import { readDesign } from "./read-design";
import { parseTree } from "./tree";

/** Warnings that -Wall leaves out by default and that point at real mistakes. */
const EXTRA_LINT = ["UNDRIVEN", "BLKSEQ", "SYNCASYNCNET"];

/** Verilator makes errors of these, where other tools accept the code. */
const TOLERATED = ["BLKANDNBLK", "ENUMVALUE", "PROCASSWIRE", "TIMESCALEMOD"];

/** For every program that is built, the testbench's and the mutants', so that a design behaves the same in each. */
const BUILDING = [
  ...["--cc", "--prefix", "Vtop", "--no-MMD", "-Wno-lint", "-Wno-style"],
  ...["--x-initial", "unique", "--x-assign", "0"],
];

function sourceArguments(sources: Sources): string[] {
  return [
    ...["--top-module", sources.top, "--assert", "-Wno-fatal"],
    ...TOLERATED.map((code) => `-Wno-${code}`),
    // The testbench counts in picoseconds, whatever precision the files ask for.
    ...["--timescale", "1ns/1ps", "--timescale-override", "/1ps"],
    ...(sources.language === "verilog" ? ["+1364-2005ext+v"] : []),
    ...sources.includeDirs.map((folder) => `-I${folder}`),
    ...Object.entries(sources.defines).map(([name, value]) => `-D${name}=${value}`),
    ...Object.entries(sources.overrides).map(([name, value]) => `-G${name}=${value}`),
    ...fileArguments(sources),
  ];
}

/** Verilator: fast and with coverage, but with two states, so power-up state stands in for X. */
export function verilator(run: CompilerRun, tools: Simulation): Simulator {
  function compile(mode: string[], sources: Sources, folder: string) {
    const command = tools.verilator ?? "verilator";
    const args = [...mode, "--timing", "--Mdir", "verilator.out", ...sourceArguments(sources)];
    return runCompiler(run, tools, { title: "Verilator", command, args, folder, parseMessages });
  }

  return {
    name: "verilator",
    title: "Verilator",

    async elaborate(sources, folder) {
      const { errors } = await compile(["--json-only", "--prefix", "design"], sources, folder);
      if (errors.length > 0) return { errors };
      const read = (name: string) => readFile(path.join(folder, "verilator.out", name), "utf8");
      return { value: readDesign(parseTree(await read("design.tree.json"), await read("design.tree.meta.json"))) };
    },

    async lint(sources, folder) {
      const mode = ["--lint-only", ...EXTRA_LINT.map((code) => `-Wwarn-${code}`)];
      const { errors, warnings } = await compile(mode, sources, folder);
      return errors.length > 0 ? { errors } : { value: warnings };
    },

    buildArguments: (design) => [...BUILDING, design.timed ? "--timing" : "--no-timing", ...sourceArguments(design)],

    async readCoverage(design, folders) {
      const files = folders.map((folder) => path.join(folder, "coverage.dat")).filter(existsSync);
      if (files.length === 0) return undefined;
      return parseCoverage(await Promise.all(files.map((file) => readFile(file, "utf8"))), design.assignments);
    },
  };
}
