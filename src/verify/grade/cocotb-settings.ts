import path from "node:path";
import type { MakeVariables } from "./makefile";

/** What a cocotb Makefile asks for. Paths are absolute. */
export type CocotbSettings = {
  files: string[];
  /** Options in a filelist's words: include folders, defines, libraries and further filelists. */
  options: string[];
  parameters: Record<string, string>;
  top: string | undefined;
  modules: string[];
  filter: string;
  seed: number | undefined;
  pythonPath: string[];
  plusargs: string[];
  /** The Makefile's own exported variables, which its tests may read. */
  env: Record<string, string>;
};

/** These would steer cocotb, make or the shell. cocotb's other variables are the user's to set. */
const NOT_FOR_TESTS =
  /^(MAKE\w*|MFLAGS|PWD|CURDIR|OLDPWD|HOME|SHLVL|_|TMPDIR|PATH|PYTHONPATH|TOPLEVEL|MODULE|TESTCASE|RANDOM_SEED|COVERAGE|FAULTLINE_\w*|COCOTB_(TOPLEVEL|TEST\w*|RANDOM_SEED|USER_COVERAGE))$/;
/** Icarus's `-Ptop.NAME=`, Verilator's `-GNAME=`, Questa's `-gNAME=` and VCS's `-pvalue+top.NAME=`. */
const PARAMETER = /^-(?:pvalue\+|[PGg])(?:[\w/]*[./])?(\w+)=(.*)$/;
const PLUSARG = /^\+(?!(define|incdir|libext)\+)/;
const TAKES_NEXT_WORD = /^-[PGDIfFyv]$/;

/** Reads the variables of cocotb 1.x and 2 alike. `folder` holds the Makefile. */
export function cocotbSettings(variables: MakeVariables, folder: string): CocotbSettings {
  const setting = (name: string) => (variables[`COCOTB_${name}`] ?? variables[name])?.trim();
  const wordsOf = (text = "") => withoutSpacedFolders(text, folder).match(/(?:"[^"]*"|'[^'\s]*'(?!\w)|[^\s"])+/g) ?? [];
  const resolve = (file: string) => path.resolve(folder, file.replaceAll('"', ""));
  const commaList = (text = "") => text.split(/[\s,]+/).filter(Boolean);

  const options = wordsOf(variables.VERILOG_INCLUDE_DIRS).map((each) => `"+incdir+${resolve(each)}"`);
  const parameters: Record<string, string> = {};
  const words = wordsOf([variables.COMPILE_ARGS, variables.EXTRA_ARGS, variables.SIM_ARGS].join(" "));
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const isJoined = !TAKES_NEXT_WORD.test(word);
    const option = isJoined ? word : word + (words.shift() ?? "");
    const [, name, value = ""] = PARAMETER.exec(option) ?? [];
    const [, flag, paths = ""] = /^(-I|\+incdir\+)(.+)$/.exec(option) ?? [];
    if (name) parameters[name] = value.replace(/^'(.*)'$/, "$1").replace(/\\(["'])/g, "$1");
    else if (flag) options.push(...paths.split("+").map((each) => `"+incdir+${resolve(each)}"`));
    else if (/^(-D|\+define\+)/.test(option)) options.push(option);
    else if (!isJoined) options.push(`${word} "${resolve(option.slice(word.length))}"`);
  }

  const cases = commaList(setting("TESTCASE"));
  const seed = setting("RANDOM_SEED");
  return {
    files: wordsOf(variables.VERILOG_SOURCES).map(resolve),
    options,
    parameters,
    top: setting("TOPLEVEL")?.replace(/^.*\./, ""),
    modules: commaList(variables.COCOTB_TEST_MODULES ?? variables.MODULE),
    filter: setting("TEST_FILTER") ?? cases.map((name) => `${name}$`).join("|"),
    seed: seed !== undefined && /^\d+$/.test(seed) ? Number(seed) : undefined,
    pythonPath: (variables.PYTHONPATH ?? "").split(path.delimiter).filter(Boolean).map(resolve),
    plusargs: wordsOf([setting("PLUSARGS"), variables.SIM_ARGS, variables.EXTRA_ARGS].join(" ")).filter((word) =>
      PLUSARG.test(word),
    ),
    env: Object.fromEntries(Object.entries(variables).filter(([name]) => !NOT_FOR_TESTS.test(name))),
  };
}

/** Make splits at spaces, so `folder` and those above it, whose names may have some, become relative paths. */
function withoutSpacedFolders(text: string, folder: string, above = folder): string {
  if (!/\s/.test(above)) return text;
  const whole = new RegExp(`${above.replace(/\W/g, "\\$&")}(?=$|[\\s"+/])`, "g");
  return withoutSpacedFolders(text.replace(whole, path.relative(folder, above) || "."), folder, path.dirname(above));
}
