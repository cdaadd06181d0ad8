import type { CFunction } from "../declarations";
import { maskCode } from "../outline";
import { template } from "../templates";
import { callsTo, withEdits } from "./harness-calls";

/** When a probe looks for leaks: as the function returns, or once the harness has called the library's own clean-up. */
export type Moment = "returned" | "cleaned up";

/** The start of a statement whose value is dropped, up to the name of the function that it calls. */
const DROPS_RESULT = /(?<=(?:[;{})]|\belse)\s*)(?:\(void\)\s*)?((?:\w+\s*(?:::|\.|->)\s*)*)$/;
const KEEPS_RESULT = /[^=!<>]=[^=;{}][^;{}]*$/;

function statementEnd(code: string, from: number): number {
  let depth = 0;
  for (let at = from; at < code.length; at++) {
    if (code[at] === "(") depth++;
    if (code[at] === ")") depth = Math.max(0, depth - 1);
    if (code[at] === ";" && depth === 0) return at + 1;
  }
  return code.length;
}

/**
 * A copy of a harness that looks for leaks while it still holds all that `fn` handed it. `shallow` names the functions
 * that free a block without what it points to. Undefined if the harness drops a result that it may own.
 */
export function leakProbe(
  source: string,
  fn: Pick<CFunction, "name" | "returns">,
  moment: Moment,
  shallow: readonly string[],
): string | undefined {
  const code = maskCode(source);
  const calls = callsTo(source, fn.name);
  const edits: Parameters<typeof withEdits>[1][number][] = [];
  for (const { at } of calls) {
    const before = code.slice(0, at);
    const dropped = DROPS_RESULT.exec(before);
    if (["pointer", "record"].includes(fn.returns.kind) && !KEEPS_RESULT.test(dropped ? "" : before)) {
      if (!dropped || fn.returns.kind === "record") return undefined;
      const text = `faultline_held[faultline_held_count++ % 256] = (const void *)${dropped[1]}`;
      edits.push({ at: dropped.index, length: dropped[0].length, text });
    }
    const check = moment === "returned" ? " faultline_check_leaks(0);" : "";
    edits.push({ at: statementEnd(code, at), text: ` faultline_calls++;${check}` });
  }
  if (moment === "cleaned up") {
    for (const open of new Set(calls.map(({ bodyOpen }) => bodyOpen)))
      edits.push({ at: open + 1, text: " char faultline_end __attribute__((cleanup(faultline_check_leaks)));" });
    for (const name of shallow)
      edits.push(...callsTo(source, name).map(({ at }) => ({ at, length: name.length, text: "faultline_hold" })));
    for (const { index, 0: call } of code.matchAll(/\bfaultline_release\s*\(\s*\)/g))
      edits.push({ at: index, length: call.length, text: "0" });
  }
  return calls.length > 0 ? template("leak-check.c") + withEdits(source, edits) : undefined;
}
