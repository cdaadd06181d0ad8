import type { Finding } from "../protocol/findings";
import type { ToolchainReport } from "../protocol/toolchain";

/** In the compilers' `file:line:` form, which editors and CI logs turn into links. */
export function describeFinding({ file, line, verdict, kind, message, reason, dir }: Finding): string {
  const why = reason ? [`  ${reason}`] : [];
  return [`${file}:${line}: ${verdict} ${kind}: ${message}`, ...why, `  Evidence: ${dir}`].join("\n");
}

export function describeChecks({ checks }: ToolchainReport): string {
  return checks
    .map(({ ok, optional, title, detail }) => `${ok ? "✓" : optional ? "-" : "✗"} ${title}\n    ${detail}`)
    .join("\n");
}

export function describePlan({ plan }: ToolchainReport): string {
  return plan.map(({ purpose, command }) => `  ${purpose}\n    ${command}`).join("\n");
}
