/** Says what happened, in the words of interpreted/protocol.ts. */
import { readFileSync, writeSync } from "node:fs";
import path from "node:path";
import type { DriverEvent, Thrown } from "../../interpreted/protocol";
import { Exit, type Runtime } from "./runtime";

const LONGEST_MESSAGE = 2000;
const CHECK = /\bthrow\b|Error\(|\bassert|[eE]qual\(|\b(?:expect|ok)\(/;
const { stringify } = JSON;

export function send(event: DriverEvent): void {
  print(`@faultline ${stringify(event)}`);
}

/** `process.stdout` leads nowhere, and would not write while the engine holds the thread. */
export function print(text: string): void {
  const line = Buffer.from(`\n${text}\n`);
  for (let done = 0; done < line.length; ) {
    try {
      done += writeSync(1, line, done);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
    }
  }
}

/** The frames of the harness, the project and its packages, innermost first. */
export function framesOf({ loader, files, settings }: Runtime, sites: readonly NodeJS.CallSite[]): Thrown["stack"] {
  return sites.flatMap((site) => {
    const { file, line } = loader.placeOf(site);
    const isOurs =
      file === __filename || file.startsWith(settings.templates) || path.basename(file) === "faultline.cjs";
    if (!path.isAbsolute(file) || isOurs) return [];
    const own = site.getFunctionName();
    const around = files
      .findLast((counted) => counted.file === file)
      ?.units.filter((unit) => unit.entry !== undefined && unit.line <= line && line <= unit.endLine);
    // Several functions may share a line.
    const unit = around?.findLast(({ key }) => key === own) ?? around?.at(-1);
    return { file, line, function: unit?.name ?? own ?? "(anonymous)" };
  });
}

export function reportOf({ settings }: Runtime, title: string, stack: Thrown["stack"]): string {
  const lines = stack.map(
    (frame) => `    at ${frame.function} (${path.relative(settings.root, frame.file)}:${frame.line})`,
  );
  return [title, ...lines].join("\n");
}

function classesOf(error: unknown): string[] {
  const prototype = Object(error) === error ? Object.getPrototypeOf(error) : null;
  return prototype && prototype !== Object.prototype
    ? [String(prototype.constructor?.name), ...classesOf(prototype)]
    : [];
}

function messageOf(error: unknown): string {
  const text = Object(error) === error ? (error as Error).message : String(error);
  return typeof text === "string" ? text.slice(0, LONGEST_MESSAGE) : "";
}

/** Stands for the target where a stack does not show it. */
export function targetFrame({ files, settings: { file, start } }: Runtime): Thrown["stack"] {
  const target = files.findLast((each) => each.file === file)?.units.findLast((unit) => unit.start === start);
  return target ? [{ file, line: target.line, function: target.name }] : [];
}

/**
 * A thrown string has no stack, and some libraries cut their own frames out of an error's. Unless the harness's line is a
 * check of its own, the target threw it.
 */
function withThrower(runtime: Runtime, stack: Thrown["stack"]): Thrown["stack"] {
  const [top] = stack;
  if (stack.length > 1 || (top && top.file !== runtime.harness)) return stack;
  const isCheck = top && CHECK.test(readFileSync(top.file, "utf8").split("\n")[top.line - 1] ?? "");
  return isCheck ? stack : [...targetFrame(runtime), ...stack];
}

export function describe(runtime: Runtime, error: unknown): Thrown {
  const sites = runtime.sitesOf(error, { isQuiet: false });
  const isDeliberate = runtime.isDeliberate(error);
  const stack = isDeliberate ? withThrower(runtime, framesOf(runtime, sites)) : framesOf(runtime, sites);
  const kind = error instanceof Exit ? "exit" : runtime.kindOf(error);
  const classes = classesOf(error);
  const message = messageOf(error);
  const { code } = Object(error) as { code?: unknown };
  return {
    ...{ kind, classes, message, stack },
    // `assert` is how much JavaScript checks its input, so it too is on purpose.
    origin: isDeliberate ? "throw" : "operation",
    report: reportOf(runtime, `${classes[0] ?? kind}: ${message}`, stack),
    facts: {
      code: typeof code === "string" ? code : undefined,
      isFromNode: sites[0]?.getFileName()?.startsWith("node:"),
    },
  };
}
