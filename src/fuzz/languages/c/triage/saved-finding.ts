import { readdir, readFile } from "node:fs/promises";
import path from "node:path";
import { UserError } from "../../../../protocol/errors";
import type { Finding, Replayed } from "../../../../protocol/findings";
import { readText } from "../../../../workspace/text";
import { BuildError } from "../compile";
import { isRemark } from "../engine/crash";
import { NO_LEAK_CHECK } from "../engine/round";
import { type Fuzzer, runInput } from "../libfuzzer";
import type { TargetFunction } from "../target-function";

const SUPPORT_INCLUDE = /^([ \t]*#[ \t]*include[ \t]*")(faultline\.\w+)"/gm;

function cannotTell(why: string): UserError {
  return new UserError(`The replay cannot tell whether the bug is fixed. ${why}`);
}

export async function rebuild(target: TargetFunction, folder: string, names: readonly string[]): Promise<Fuzzer> {
  const name = names.find((candidate) => /^harness\.c\w*$/.test(candidate));
  if (!name || !names.includes("input"))
    throw cannotTell(
      `Its ${name ? "input" : "harness"} is gone from the folder. Restore it, or fuzz the function again.`,
    );
  // The input means what it did only under the helpers that were saved with it.
  const source = (await readText(path.join(folder, name))).replace(SUPPORT_INCLUDE, (line, start, header) =>
    names.includes(header) ? `${start}${path.join(folder, header)}"` : line,
  );
  const fuzzer = await target.fuzzer({ source, origin: "user", repairs: [] }).catch((error: unknown) => {
    throw error instanceof BuildError ? cannotTell(`The build failed: ${error.message}`) : error;
  });
  const stubbed = names.includes("stubs.c") ? await readText(path.join(folder, "stubs.c")) : "";
  const { stubs, stubNames } = fuzzer.executable;
  const lost = stubNames.filter((_, index) => !stubbed.includes(stubs[index] ?? ""));
  if (lost.length === 0) return fuzzer;
  throw cannotTell(`Nothing defines ${lost.join(", ")} now. Add what does to sources in .faultline/config.yaml.`);
}

/** Builds a saved finding's harness against today's source, and runs its input. */
export async function replaySaved(target: TargetFunction, folder: string, finding: Finding): Promise<Replayed> {
  const fuzzer = await rebuild(target, folder, await readdir(folder));
  const input = await readFile(path.join(folder, "input"));
  const { faults, output } = await runInput(fuzzer, input, { leaks: finding.kind === "leak" });
  // An edit moves lines, so a leak or undefined behaviour is known by its function. Any crash counts.
  const fault = faults.find(
    (found) =>
      (!isRemark(found) && found.kind !== "exit") ||
      (found.kind === finding.kind && found.site?.function === finding.function),
  );
  if (fault && !fault.site && fault.kind !== finding.kind)
    throw cannotTell(`The harness itself now fails (${fault.kind}). Fuzz the function again.`);
  if (fault) {
    const { site, callers, kind, message, report } = fault;
    const place = site ? ` at ${site.file}:${site.line}` : "";
    const how = kind === finding.kind ? "still there" : "not fixed. The input now fails in another way";
    const stack = site && [site, ...callers];
    return { status: "present", message: `The bug is ${how}: ${kind}${place}, ${message}.`, details: report, stack };
  }
  if (NO_LEAK_CHECK.test(output))
    throw cannotTell("LeakSanitizer cannot run here. Start Faultline outside a debugger, or allow ptrace.");
  if (!/^Executed |fuzz target exited/m.test(output))
    throw cannotTell(`The program stopped early: ${output.trim().split("\n").at(-1)}`);
  return { status: "fixed", message: `The ${finding.kind} is gone: its input now runs through today's source.` };
}
