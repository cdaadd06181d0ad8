import type { Crash, Reproduction } from "../../language";
import type { Variable } from "../declarations";
import type { Facts } from "../facts";
import { runInput } from "../libfuzzer";
import { maskCode } from "../outline";
import { type Extent, findExtents } from "../roles";
import type { TargetFunction } from "../target-function";
import { template } from "../templates";
import { declare, isByte, isCharacter, pointee } from "../types";
import { examine } from "./evidence";
import { callsTo, withEdits } from "./harness-calls";
import { builtOrNot } from "./trial-build";

const COMPLAINT = "Broken argument: ";
/** A struct that is zeroed, allocated or filled in by hand. */
const MAKES_A_STRUCT =
  /\b(?:memset|[cm]alloc)\s*\(|faultline_output\s*\(\s*sizeof|=\s*\{\s*[0.}]|->\s*\w+\s*=[^=]|\w\s*\.\s*(?!size\b|data\b)\w+\s*=[^=]/;

/** True if a harness makes objects itself, so that a bad pointer in one may be its own. */
export function makesStructs(source: string): boolean {
  return MAKES_A_STRUCT.test(maskCode(source));
}

const local = ({ name }: Variable) => `faultline_${name}`;
const required = (condition: string, complaint: string) =>
  `faultline_require(${condition}, "${COMPLAINT}${complaint}");`;
const copied = (buffer: Variable, size: string) =>
  `if (${local(buffer)}) ${local(buffer)} = (__typeof__(${local(buffer)}))faultline_exact_copy(${local(buffer)}, ${size});`;

function stringChecks(text: Variable): string[] {
  const size = `faultline_string_size(${local(text)})`;
  return [required(`!${local(text)} || ${size}`, `${text.name} has no NUL at its end`), copied(text, size)];
}

function extentChecks({ buffer, bound, by }: Extent, { contract }: Facts): string[] {
  const element = pointee(buffer.type);
  if (!element || !(isByte(element) || element.kind === "integer")) return [];
  const [start, limit] = [local(buffer), local(bound)];
  if (by === "end") {
    const size = `(const char *)${limit} - (const char *)${start}`;
    return [required(`faultline_is_readable(${start}, ${size})`, `${bound.name} lies past the end of ${buffer.name}`)];
  }
  const count = pointee(bound.type) ? `(${limit} ? *${limit} : 0)` : limit;
  const size = `${count} * ${element.kind === "void" ? 1 : `sizeof *${start}`}`;
  const isInput = element.isConst;
  // A negative length often asks for the terminator to be looked for.
  const checks = [
    required(`faultline_is_readable(${start}, ${size})`, `${buffer.name} is shorter than ${bound.name} says`),
    ...(isInput && contract.leastLength > 0
      ? [required(`${count} >= ${contract.leastLength}`, `${bound.name} is under the least that it may be`)]
      : []),
    ...(isInput && contract.terminated ? stringChecks(buffer).slice(0, 1) : [copied(buffer, size)]),
  ];
  return [`if ((long long)${count} >= 0) { ${checks.join(" ")} }`];
}

/** The same harness, except that each call checks its arguments, and passes each buffer as an exact copy. */
function guarded(source: string, facts: Facts, refusesNull: boolean): string | undefined {
  const { fn } = facts;
  const calls = callsTo(source, fn.name);
  if (calls.length === 0 || fn.variadic || fn.name.includes("::")) return undefined;
  const extents = findExtents(fn);
  const isString = (parameter: Variable) => {
    const element = pointee(parameter.type);
    const hasExtent = extents.some(({ buffer, bound }) => buffer === parameter || bound === parameter);
    return element?.isConst && isCharacter(element) && !hasExtent && !parameter.arrayLength;
  };
  // User data is only handed back, and may be null.
  const mustExist = ({ type }: Variable) => refusesNull && type.kind === "pointer" && pointee(type)?.kind !== "void";
  const statements = [
    ...fn.parameters.map((parameter) => `${declare(parameter.type, local(parameter))} = (${local(parameter)}_given);`),
    ...fn.parameters
      .filter(mustExist)
      .map((parameter) => required(`!!${local(parameter)}`, `${parameter.name} is null`)),
    ...extents.flatMap((extent) => extentChecks(extent, facts)),
    ...fn.parameters.filter(isString).flatMap(stringChecks),
    `${fn.name}(${fn.parameters.map(local).join(", ")});`,
  ];
  const parameters = fn.parameters.map((parameter) => `${local(parameter)}_given`).join(", ");
  const edits = calls.map(({ at }) => ({ at, length: fn.name.length, text: "FAULTLINE_GUARDED" }));
  return template("argument-guard.c", { parameters, statements: statements.join(" ") }) + withEdits(source, edits);
}

/** Replays a crash with its arguments checked. `again` is the same crash, if it still comes. */
export async function runGuarded(
  subject: TargetFunction,
  facts: Facts,
  { harness, crash }: Reproduction,
): Promise<{ complaint?: string | undefined; again?: Crash | undefined }> {
  const source = guarded(harness.source, facts, ["null-dereference", "SEGV"].includes(crash.kind));
  const fuzzer = source && (await builtOrNot(subject, { ...harness, source }));
  if (!fuzzer) return {};
  const { faults, output } = await runInput(fuzzer, Buffer.from(crash.input, "base64"));
  return {
    complaint: new RegExp(`^${COMPLAINT}(.*)`, "m").exec(output)?.[1],
    again: faults.find(({ signature }) => signature === crash.signature),
  };
}

/** What is wrong with a buffer that a harness passes, if that is why the function overruns it. */
export async function brokenArgument(
  subject: TargetFunction,
  facts: Facts,
  found: Reproduction,
): Promise<string | undefined> {
  const evidence = examine(subject.project, found.crash);
  if (!evidence.isHarnessMemory || !evidence.passesThrough(facts.fn.name)) return undefined;
  const { complaint } = await runGuarded(subject, facts, found);
  return complaint && `In the call to ${facts.fn.name}, ${complaint}.`;
}
