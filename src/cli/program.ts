import { Command } from "commander";
import { version } from "../../package.json";
import { addAsk } from "./commands/ask";
import { addClean } from "./commands/clean";
import { addDoctor } from "./commands/doctor";
import { addFuzz } from "./commands/fuzz";
import { addGrade } from "./commands/grade";
import { addIndex } from "./commands/index-workspace";
import { addMcp } from "./commands/mcp";
import { addReplay } from "./commands/replay";
import { addResume } from "./commands/resume";
import { addTool } from "./commands/tool";
import { addVerify } from "./commands/verify";
import { addWaive } from "./commands/waive";
import { withCommonOptions } from "./options";

const COMMANDS = [
  addFuzz,
  addReplay,
  addVerify,
  addGrade,
  addWaive,
  addAsk,
  addTool,
  addIndex,
  addMcp,
  addResume,
  addClean,
  addDoctor,
];

/** The command line. Usage errors are thrown as commander's own, after it has printed them. */
export function createProgram(): Command {
  const program = new Command("faultline")
    .description("Finds bugs in C, C++ and Verilog, and proves them. The workspace is the current folder.")
    .version(version)
    .showHelpAfterError("Add --help to see the usage.")
    .exitOverride();
  for (const add of COMMANDS) withCommonOptions(add(program));
  return program;
}
