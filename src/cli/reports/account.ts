import type { Finding } from "../../protocol/findings";
import type { Survivor } from "../../protocol/grade";
import { EXIT } from "../exit-codes";

/** One thing that a command tested: a function, a stage, a saved finding. */
export interface Check {
  /** The file or module that it belongs to. */
  group: string;
  name: string;
  /** `unknown`: it was tried, and neither passed nor showed a bug. */
  status: "passed" | "failed" | "unknown" | "skipped";
  message?: string | undefined;
  details?: string | undefined;
  seconds?: number | undefined;
}

/** A command's result, in the terms that the reports for CI share. */
export interface Account {
  checks: Check[];
  findings: Finding[];
  survivors?: Survivor[] | undefined;
}

export interface Ending extends Account {
  command: string;
  exitCode: number;
  seconds: number;
  /** Why the command could not start or go on. */
  complaint?: string | undefined;
}

export function isBad({ status }: Check): boolean {
  return status === "failed" || status === "unknown";
}

/** The checks, with one for the command itself where they alone would hide that it did not pass. */
export function checksOf({ checks, command, exitCode, complaint }: Ending): Check[] {
  const own = { group: "faultline", name: command };
  if (complaint) return [...checks, { ...own, status: "unknown", message: complaint }];
  if (exitCode === EXIT.clean) return checks.length > 0 ? checks : [{ ...own, status: "passed" }];
  const status = exitCode === EXIT.bug ? "failed" : "unknown";
  if (checks.some((check) => check.status === status)) return checks;
  return [...checks, { ...own, status, message: `It ended with exit code ${exitCode}.` }];
}
