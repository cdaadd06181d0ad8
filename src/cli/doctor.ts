import { checkToolchain, installToolchain } from "../app";
import { EXIT } from "./exit-codes";
import { type Conclusion, toStderr } from "./invocation";
import { printable } from "./printable";
import { describeChecks, describePlan } from "./summaries";

/** `faultline doctor`: what works, what is missing, and with `install` the commands that mend it. */
export async function doctor(install: boolean, signal: AbortSignal): Promise<Conclusion> {
  const log = (line: string): void => toStderr(`${printable(line)}\n`);
  const terminal = Boolean(process.stdin.isTTY && process.stderr.isTTY);
  const project = process.cwd();
  const report = await (install
    ? installToolchain({ log, signal, terminal }, undefined, project)
    : checkToolchain(undefined, project));
  const offer =
    !install && report.plan.length > 0 ? `\n\n\`faultline doctor --install\` would run:\n${describePlan(report)}` : "";
  // Everything runs without the sandbox, which many machines cannot have.
  const usable = report.checks.every(({ ok, optional, id }) => ok || optional || id === "sandbox");
  return { exitCode: usable ? EXIT.clean : EXIT.error, result: report, text: describeChecks(report) + offer };
}
