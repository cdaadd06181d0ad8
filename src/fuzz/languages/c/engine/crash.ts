import { keyFrame } from "../../common/key-frame";
import type { Crash, Site } from "../../language";
import { isUserCode, type Project } from "../project";
import { type Frame, parseRemarks, parseReport, type SanitizerReport } from "../sanitizer-report";

const PLAIN_WORDS: Record<string, string> = {
  "null-dereference": "a null pointer was used",
  SEGV: "an invalid address was used",
  FPE: "a division by zero, or one that overflows",
  "stack-overflow": "the stack ran out",
  "double-free": "a block was freed twice",
  "bad-free": "a pointer was freed that malloc did not give",
  "alloc-dealloc-mismatch": "a block was freed by the wrong one of free, delete and delete[]",
  "negative-size-param": "a negative size was passed",
  "uncaught-exception": "an exception is not caught",
  timeout: "the call did not return",
  "out-of-memory": "too much memory was asked for",
  abort: "abort was called",
};

/** True for a leak or undefined behaviour, after which the program goes on. */
export function isRemark({ report }: Pick<Crash, "report">): boolean {
  return parseReport(report) === undefined;
}

/** Every leak would share the frame of a library's own `malloc`, so a leak is known by the code that called that. */
function pastAllocators(frames: readonly Frame[]): Frame[] {
  const start = frames.findIndex((frame) => !/(?:alloc(?:ate)?0?|strn?dup)$/i.test(frame.function));
  return frames.slice(Math.max(0, start));
}

export function toCrash(project: Project, report: SanitizerReport, input: Uint8Array): Crash {
  const { kind, detail } = report;
  const own = report.stack.filter(({ file }) => isUserCode(project, file));
  const frames = kind === "leak" ? pastAllocators(own) : own;
  const frame = keyFrame(frames, kind);
  const toSite = (at: Frame): Site => ({ ...at, file: project.run.workspace.relative(at.file) });
  const site = frame && toSite(frame);
  // A hang is stopped wherever it happens to be, so only the way in tells two apart.
  const place = kind === "timeout" ? frames.at(-1)?.function : site && `${site.file}:${site.function}:${site.line}`;
  return {
    kind,
    message: `${detail || PLAIN_WORDS[kind] || "the program crashed"}${site ? `, in ${site.function}` : ""}`,
    site,
    callers: frames.slice(1, 4).map(toSite),
    signature: `${kind}@${place ?? "harness"}`,
    report: report.text,
    input: Buffer.from(input).toString("base64"),
  };
}

/** Every fault in a fuzzer's output, starting with the one that ended it. */
export function crashesIn(project: Project, output: string, input: Uint8Array): Crash[] {
  const fatal = parseReport(output);
  return [...(fatal ? [fatal] : []), ...parseRemarks(output)].map((report) => toCrash(project, report, input));
}
