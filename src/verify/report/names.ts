/** The reports in {OUT}. They differ so that a quick run with no model does not replace the report of a whole flow. */
export const REPORT_NAMES = { functional: "verification-report.md", structural: "structural-report.md" } as const;

/** The HTML page beside a report. */
export function pageOf(report: string): string {
  return report.replace(/\.md$/, ".html");
}

export function isReport(file: string): boolean {
  const names = Object.values(REPORT_NAMES).flatMap((name) => [name, pageOf(name)]);
  return names.some((name) => file.toLowerCase().endsWith(`/${name}`));
}
