/** The reports in {OUT}. They differ so that a quick run with no model does not replace the report of a whole flow. */
export const REPORT_NAMES = { functional: "verification-report.md", structural: "structural-report.md" } as const;

export function isReport(file: string): boolean {
  return Object.values(REPORT_NAMES).some((name) => file.toLowerCase().endsWith(`/${name}`));
}
