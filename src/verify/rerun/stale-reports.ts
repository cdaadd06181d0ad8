import { posix } from "node:path";
import { inlineCode } from "../../protocol/markdown";
import type { VerifyRequest } from "../../protocol/verify";
import type { RunContext } from "../../run/context";
import { changedFiles, findFiles, isFile } from "../files/find";
import { openWrittenFiles } from "../files/written-files";
import type { Job } from "../job";
import { renderPage } from "../report/html";
import { pageOf, REPORT_NAMES } from "../report/names";
import { escapeGlob } from "../stages/placeholders";
import { RECORD_NAME, RunRecord } from "./record";

type Folder = Pick<Job, "run" | "record" | "files">;

/** Replaces each report about RTL or a specification that has since changed, so that no way of ending leaves its verdict up. */
export async function retireStaleReports({ run, record, files }: Folder, outDir: string): Promise<void> {
  for (const scope of ["functional", "structural"] as const) {
    const report = `${outDir}/${REPORT_NAMES[scope]}`;
    const changed = await changedFiles(run.workspace, record.reports[scope] ?? {});
    if (changed.length === 0 || !isFile(run.workspace, report)) continue;
    const markdown =
      `# Out of date\n\n${changed.map(inlineCode).join(", ")} changed after this report was written, so its results no ` +
      `longer hold. Verify the module again${scope === "functional" ? " with a model" : " with no model"} to replace it.\n`;
    await files.write(report, markdown);
    await files.write(pageOf(report), renderPage("Out of date", markdown, []));
  }
}

/** The same for a design that no longer loads, whose folder is therefore not known for sure. */
export async function retireReportsAbout(run: RunContext, { source, out }: VerifyRequest): Promise<void> {
  const { workspace } = run;
  const folders = out === undefined ? ["verification/*", "unity_test"] : [escapeGlob(workspace.relative(out))];
  const records = folders.map((folder) => `${folder}/${RECORD_NAME}`);
  for (const outDir of (await findFiles(workspace, records)).map((file) => posix.dirname(file))) {
    const record = await RunRecord.open(workspace, outDir);
    if (record.source !== workspace.relative(source)) continue;
    await retireStaleReports({ run, record, files: await openWrittenFiles(run, outDir) }, outDir);
  }
}
