import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { shellWords } from "../../../process/toolchain/shell-words";
import { UserError } from "../../../protocol/errors";
import type { Finding, Replayed } from "../../../protocol/findings";
import { assetPath } from "../../../workspace/locations";
import { fillTemplate } from "../common/template";
import type { Reproduction } from "../language";
import { runInputs } from "./driver";
import type { Thrown } from "./protocol";
import type { Script } from "./script";
import { judge, toCrash } from "./verdict";

/** The files, beside `input`, that show the crash without Faultline. */
export async function reproducerFiles(script: Script, found: Reproduction, folder: string, thrown?: Thrown) {
  const { files, command } = await script.reproducer(found, folder, thrown);
  const workspace = shellWords([path.relative(folder, script.run.workspace.root)]);
  const template = assetPath("src/fuzz/languages/interpreted/templates/reproduce.sh");
  return {
    ...script.supportFiles,
    ...files,
    [`harness${script.extension}`]: found.harness.source,
    "reproduce.sh": fillTemplate(template, { workspace, command }),
  };
}

function cannotTell(why: string): UserError {
  return new UserError(`The replay cannot tell whether the bug is fixed. ${why}`);
}

/** Runs a saved finding's input on today's source. It means what it did only under the support files saved with it. */
export async function replaySaved(script: Script, folder: string, finding: Finding): Promise<Replayed> {
  const file = path.join(folder, `harness${script.extension}`);
  const lost = [file, path.join(folder, "input")].find((needed) => !existsSync(needed));
  if (lost)
    throw cannotTell(`Its ${path.parse(lost).name} is gone from the folder. Restore it, or fuzz the function again.`);
  const input = await readFile(path.join(folder, "input"));
  const { failure, thrown } = await runInputs({ script, file }, [input]);
  if (failure) throw cannotTell(script.loadFailure(failure));
  const [fault] = thrown;
  if (!fault)
    return { status: "fixed", message: `The ${finding.kind} is gone: its input now runs through today's source.` };

  const verdict = judge(script, fault);
  const isSetUp =
    fault.classes.some((name) => script.exceptions.setUpErrors?.includes(name)) && fault.origin !== "throw";
  if (verdict.is === "harness" || isSetUp)
    throw cannotTell(
      `The harness now fails in another way (${fault.kind}: ${fault.message}). Fuzz the function again.`,
    );
  if (verdict.is === "intended")
    return {
      status: "fixed",
      message: `The bug is gone: its input is now refused with ${fault.kind}. ${verdict.reason}`,
    };
  const { site, callers, kind, message, report } = toCrash(script, fault, input);
  const place = site ? ` at ${site.file}:${site.line}` : "";
  const how = kind === finding.kind ? "still there" : "not fixed. The input now fails in another way";
  return {
    status: "present",
    message: `The bug is ${how}: ${kind}${place}, ${message}.`,
    details: report,
    stack: site && [site, ...callers],
  };
}
