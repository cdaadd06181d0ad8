import { CommanderError } from "commander";
import { EXIT } from "./exit-codes";
import { createProgram } from "./program";

// Node's own exit code for a crash is 1, which here would claim a confirmed bug.
process.on("uncaughtException", (error) => {
  console.error("faultline: failed unexpectedly:", error);
  process.exit(EXIT.error);
});

createProgram()
  .parseAsync()
  .catch((error: unknown) => {
    if (!(error instanceof CommanderError)) throw error;
    process.exitCode = error.exitCode === 0 ? EXIT.clean : EXIT.error;
  });
