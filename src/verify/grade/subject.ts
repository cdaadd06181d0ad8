import { createHash } from "node:crypto";
import { existsSync, readdirSync, statSync } from "node:fs";
import path from "node:path";
import { escapePath, globSync } from "tinyglobby";
import { UserError } from "../../protocol/errors";
import type { GradeRequest } from "../../protocol/grade";
import type { RunContext } from "../../run/context";
import { writeAtomic } from "../../workspace/stored-files";
import type { Design } from "../design/design";
import { VHDL_ADVICE } from "../design/find-top";
import { loadDesign } from "../design/load";
import type { Suite } from "../mutation/simulate";
import { writeTestbench } from "../testbench/scaffold";
import { type CocotbSettings, cocotbSettings } from "./cocotb-settings";
import { evaluateMakefile, isMakefile } from "./makefile";
import { importRoot, moduleNames, testFilesAt } from "./test-modules";
import { findUserPackages } from "./user-packages";

const MAKEFILE_NAMES = ["GNUmakefile", "makefile", "Makefile"];

/** A design and the tests to grade on it. `testFiles` are absolute. */
export type Subject = { design: Design; suite: Omit<Suite, "powerUp">; testFiles: string[] };

/** Works out the design and the tests from the request, and from a Makefile for whatever it leaves out. */
export async function findSubject(run: RunContext, request: GradeRequest): Promise<Subject> {
  const { workspace } = run;
  const source = request.source === undefined ? undefined : workspace.existing(request.source);
  const given = (request.tests ?? []).map((file) => workspace.existing(file));
  const makefile = chooseMakefile(workspace.root, source, given);
  const rtl = source === undefined || makefileAt(source) === makefile ? (makefile ? undefined : source) : source;
  const named = given.filter((file) => makefile === undefined || makefileAt(file) !== makefile).flatMap(testFilesAt);
  const settings = makefile === undefined ? undefined : await readSettings(run, makefile);
  const folder = path.dirname(makefile ?? named[0] ?? "");
  const pythonPath = [
    ...new Set([
      ...named.flatMap((file) => [importRoot(workspace, file), path.dirname(file)]),
      folder,
      ...(settings?.pythonPath ?? []),
    ]),
  ];
  const modules = named.length > 0 ? moduleNames(workspace, named) : (settings?.modules ?? []);
  if (modules.length === 0) {
    const cause = makefile ? `${workspace.relative(makefile)} sets no COCOTB_TEST_MODULES` : "No tests were named";
    throw new UserError(`${cause}. Give a file of cocotb tests with --tests, or name a cocotb Makefile.`);
  }

  await workspace.prepareStateFolder();
  const key = createHash("sha256")
    .update(JSON.stringify([rtl, makefile, request.top]))
    .digest("hex");
  const state = workspace.statePath("build", "grade", key.slice(0, 16));
  // Tests on Faultline's testbench expect a simulation each, and their folder has the design's dut.yaml.
  const isOurs = existsSync(path.join(folder, "bench", "design.json")) && existsSync(path.join(folder, "dut.yaml"));
  const design = await loadDesign(run, {
    path: workspace.relative(rtl ?? (await writeFilelist(run, state, makefile, settings))),
    top: request.top ?? settings?.top,
    params: { ...settings?.parameters, ...request.params },
    out: workspace.relative(isOurs ? folder : state),
    simulator: "verilator",
    anyPorts: !isOurs,
  });
  await writeTestbench(run, design);

  const fileOf = (module: string) => pythonPath.map((each) => path.join(each, `${module.replaceAll(".", "/")}.py`));
  return {
    design,
    testFiles: modules.flatMap((module) => fileOf(module).find(existsSync) ?? []),
    suite: {
      modules,
      filter: named.length > 0 ? "" : (settings?.filter ?? ""),
      pythonPath: [...pythonPath, workspace.root],
      packages: await findUserPackages([folder, workspace.root]),
      folder,
      isolated: isOurs,
      seed: request.seed ?? settings?.seed ?? 1,
      plusargs: settings?.plusargs ?? [],
      env: settings?.env ?? {},
    },
  };
}

/** One that was named, or else, where the RTL or the tests were not, the one that lies nearest. */
function chooseMakefile(root: string, source: string | undefined, tests: string[]): string | undefined {
  const named = [source, ...tests].find((file) => file !== undefined && isMakefile(file));
  if (named !== undefined || (source !== undefined && tests.length > 0)) return named;
  if (source !== undefined) return makefileAt(source);
  const [test] = tests;
  return test === undefined ? makefileAt(root) : (makefileAt(test) ?? makefileAt(path.dirname(test)));
}

function makefileAt(place: string): string | undefined {
  if (!statSync(place).isDirectory()) return isMakefile(place) ? place : undefined;
  const names = readdirSync(place);
  const name = MAKEFILE_NAMES.find((each) => names.includes(each));
  return name && path.join(place, name);
}

async function readSettings(run: RunContext, makefile: string): Promise<CocotbSettings> {
  const name = run.workspace.relative(makefile);
  const variables = await evaluateMakefile(run, name);
  if (variables.VHDL_SOURCES && !variables.VERILOG_SOURCES) throw new UserError(`${name} builds VHDL. ${VHDL_ADVICE}`);
  return cocotbSettings(variables, path.dirname(makefile));
}

async function writeFilelist(
  { workspace }: RunContext,
  state: string,
  makefile: string | undefined,
  settings: CocotbSettings | undefined,
): Promise<string> {
  if (!makefile || !settings) {
    throw new UserError("There is no Makefile beside the tests to say what they test. Name the RTL file or filelist.");
  }
  const name = workspace.relative(makefile);
  // The shell would expand a wildcard that make leaves.
  const files = settings.files.flatMap((file) => (existsSync(file) ? file : expand(file)));
  const missing = files.find((file) => !existsSync(file));
  if (missing) {
    throw new UserError(
      `${name} lists ${workspace.relative(missing)}, which does not exist. Correct it, or generate it.`,
    );
  }
  if (files.length === 0 && !settings.options.some((option) => /^-f /i.test(option))) {
    throw new UserError(`${name} sets no VERILOG_SOURCES. Name a cocotb Makefile, or the RTL file and --tests.`);
  }
  const file = path.join(state, "Makefile.f");
  await writeAtomic(file, [...settings.options, ...files.map((each) => `"${each}"`), ""].join("\n"));
  return file;
}

/** The files that a pattern matches, or else the pattern. Only `*` and `?` are special, whatever a folder is called. */
function expand(pattern: string): string[] {
  const escaped = pattern.replace(/[^*?/]+/g, (text) => escapePath(text));
  const matches = globSync(escaped, { cwd: path.parse(pattern).root, absolute: true, expandDirectories: false });
  return matches.length > 0 ? matches.sort() : [pattern];
}
