import { Command } from "commander";
import { version } from "../../package.json";
import { addAsk } from "./commands/ask";
import { addClean } from "./commands/clean";
import { addDoctor } from "./commands/doctor";
import { addExport } from "./commands/export";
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
import { withReportOptions } from "./reports/files";

const COMMANDS = [
  addFuzz,
  addReplay,
  addExport,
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

/** The commands that take `--sarif` and `--junit`. */
const REPORTING = ["fuzz", "replay", "verify", "grade", "resume"];

/** The command line. Usage errors are thrown as commander's own, after it has printed them. */
export function createProgram(): Command {
  const program = new Command("faultline")
    .description(
      "Finds bugs in C, C++, Python, JavaScript and Verilog, and proves them. The workspace is the current folder.",
    )
    .version(version)
    .showHelpAfterError("Add --help to see the usage.")
    .exitOverride();
  for (const add of COMMANDS) withCommonOptions(add(program));
  for (const command of program.commands) if (REPORTING.includes(command.name())) withReportOptions(command);
  return program;
}
