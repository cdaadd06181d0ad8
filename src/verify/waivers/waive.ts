import { posix } from "node:path";
import { UserError } from "../../protocol/errors";
import type { WaiveRequest, WaiveResult } from "../../protocol/verify";
import type { Workspace } from "../../workspace/workspace";
import { isFile, readIfPresent } from "../files/find";
import { RunRecord } from "../rerun/record";
import { addWaivers, LINES, type StoredWaiver, waiverFile } from "./waiver-file";
import { codeBetween } from "./waivers";

/** Records the user's decision to accept survivors, lines or findings. Never offer this to a model. */
export async function waive(workspace: Workspace, { folder, targets, reason }: WaiveRequest): Promise<WaiveResult> {
  const outDir = workspace.relative(workspace.existing(folder));
  if (!isFile(workspace, `${outDir}/dut.yaml`)) {
    throw new UserError(`${folder} holds no verification. Name the folder of the report, such as verification/fifo.`);
  }
  if (reason.trim() === "") throw new UserError("A waiver needs a reason, which the report will list.");
  const waivers: StoredWaiver[] = [];
  for (const target of targets) waivers.push({ ...(await identify(workspace, outDir, target)), reason: reason.trim() });
  await addWaivers(workspace, outDir, waivers);
  return { file: waiverFile(outDir), waivers: waivers.map(({ code: _, ...waiver }) => waiver) };
}

async function identify(workspace: Workspace, outDir: string, target: string): Promise<Omit<StoredWaiver, "reason">> {
  const { survivors } = await RunRecord.open(workspace, outDir);
  if (survivors.includes(target)) return { kind: "survivor", target };

  const finding = posix.basename(target);
  if (isFile(workspace, workspace.statePath("findings", finding, "finding.json"))) {
    return { kind: "finding", target: finding };
  }
  const [, name, start, end = start] = LINES.exec(target) ?? [];
  if (name === undefined) {
    throw new UserError(
      `${target} is not a survivor of the last run in ${outDir}, a folder in .faultline/findings or FILE:LINE. Copy it from the report.`,
    );
  }
  const file = workspace.relative(workspace.existing(name));
  const code = codeBetween((await readIfPresent(workspace, file)) ?? "", Number(start), Number(end));
  if (code.trim() === "") throw new UserError(`There is no code at ${target}. Check the line number.`);
  return { kind: "line", target: file + target.slice(name.length), code };
}
