import type { Command } from "commander";
import { doctor } from "../doctor";
import { invoke } from "../invocation";
import type { CommonOptions } from "../options";

export function addDoctor(program: Command): Command {
  return program
    .command("doctor")
    .description("check the compilers and simulators")
    .option("--install", "install what is missing")
    .action((options: CommonOptions & { install?: boolean }) =>
      invoke(options, (_app, signal) => doctor(Boolean(options.install), signal)),
    );
}
