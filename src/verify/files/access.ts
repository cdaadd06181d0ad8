import { posix } from "node:path";
import picomatch from "picomatch";
import { UserError } from "../../protocol/errors";
import { isInside, realPath } from "../../workspace/workspace";
import { rtlFiles } from "../design/design";
import type { Job } from "../job";
import { isReport } from "../report/names";
import { unescapeGlob } from "../stages/placeholders";
import type { Stage } from "../stages/stage";
import { waiverFile } from "../waivers/waiver-file";

/** Names that pytest or Python would load on their own. */
const RESERVED_NAME =
  /^(conftest\.py|\.?pytest\.(ini|toml)|pyproject\.toml|setup\.cfg|tox\.ini|(site|user)customize\.py|.*\.(pth|pyc|so))$/i;
/** A module with one of these names would stand in for the testbench or its runner. */
const RESERVED_MODULE = /^(bench|cocotb(_tools)?|_?pytest|pluggy|random|json|os|sys)(\.py$|\/)/i;
const HDL_FILE = /\.(s?vh?|vhdl?)$/i;

/** Whether the stage works without sight of the RTL. With no specification file, the RTL is all there is to go on. */
export function hidesRtl(job: Job, stage: Stage): boolean {
  return stage.hideRtl && job.specification.source === "file";
}

/** Whether Faultline itself put this file in {OUT}. */
export function isGenerated(job: Job, file: string): boolean {
  return file.startsWith(`${job.design.outDir}/`) && (job.seal.covers(file) || isReport(file));
}

/** The workspace-relative form of a path that the agent may read. Otherwise it throws, saying why. */
export function readablePath(job: Job, stage: Stage, given: string): string {
  const { workspace } = job.run;
  // The user chose the specification, wherever it lies.
  if (workspace.relative(given) === job.specification.file) return workspace.relative(given);
  const file = workspace.relative(workspace.confine(given));
  if (!hidesRtl(job, stage)) return file;

  // Other documents and tests may have been written from the RTL, so only what the stage names is shown.
  const target = realPath(workspace.absolute(file));
  const isRtl =
    HDL_FILE.test(target) || rtlFiles(job.design).some((rtl) => realPath(workspace.absolute(rtl)) === target);
  if (!isRtl && matches(file, [...stage.attach, ...stage.referenceFiles, ...stage.outputFiles])) return file;
  throw new UserError(`${given} is hidden in this stage. Work from ${job.specification.label} and the ports.`);
}

export function isReadable(job: Job, stage: Stage, file: string): boolean {
  try {
    return readablePath(job, stage, file) !== "";
  } catch {
    return false;
  }
}

/** The workspace-relative form of a path that the agent may write. Otherwise it throws, saying where it may. */
export function writablePath(job: Job, stage: Stage, given: string): string {
  const { workspace } = job.run;
  const { outDir } = job.design;
  const target = realPath(workspace.confine(given));
  const file = workspace.relative(target);
  const out = realPath(workspace.absolute(outDir));
  const withinOut = posix.relative(workspace.relative(out), file);

  if (posix.basename(file).toLowerCase() === posix.basename(waiverFile(outDir))) {
    throw new UserError(
      `Only the user can waive anything. Say in ${outDir}/equivalent.md why no test can kill a survivor, and they will be asked.`,
    );
  }
  if (job.seal.covers(file)) {
    throw new UserError(
      `${given} is protected: the design, its specification and the testbench must stay as they are.`,
    );
  }
  const inOut = isInside(out, target) && target !== out && !/(^|\/)\./.test(withinOut);
  if (!inOut && !matches(file, stage.outputFiles)) {
    const declared = stage.outputFiles.map(unescapeGlob).filter((glob) => !glob.startsWith(`${outDir}/`));
    const places = [`under ${outDir}/`, ...declared].join(" or to ");
    throw new UserError(
      `${given} cannot be written. Paths are relative to the workspace, and you may write only ${places}.`,
    );
  }
  if (isReport(file) || /\.orig$/i.test(file))
    throw new UserError(`Faultline writes ${given} itself. Choose another name.`);
  if (changesHowTestsRun(job, file)) {
    throw new UserError(`${given} would change how the tests are run. Choose another name.`);
  }
  return file;
}

export function changesHowTestsRun({ run: { workspace }, design }: Job, file: string): boolean {
  const out = workspace.relative(realPath(workspace.absolute(design.outDir)));
  return RESERVED_NAME.test(posix.basename(file)) || RESERVED_MODULE.test(posix.relative(out, file));
}

/** As in `findFiles`, a folder stands for the files in it. */
function matches(file: string, globs: string[]): boolean {
  return globs.some((glob) => picomatch.isMatch(file, [glob, `${glob.replace(/\/$/, "")}/**`]));
}
