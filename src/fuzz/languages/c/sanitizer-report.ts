import { plainName } from "./cpp/names";

export interface Frame {
  /** Qualified, and without its parameters. */
  function: string;
  /** Empty for a frame with no debug information. */
  file: string;
  line: number;
}

/** What a sanitizer or libFuzzer says about a fault. */
export interface SanitizerReport {
  kind: string;
  /** Such as "write of 4 bytes", or the text of a failed assertion. */
  detail: string;
  stack: Frame[];
  /** Where the memory that was misused came from: the stack of its allocation, or the frame that holds it. */
  origin: Frame[];
  freedBy: Frame[];
  /** The report alone, without the fuzzer's chatter and the map of shadow memory. */
  text: string;
}

const START = /^.*(?:==\d+== ?ERROR: (AddressSanitizer|libFuzzer): (.*))$/m;
/** A report that the driver has marked as known. */
const PASSED_OVER = /^==\d+==ERROR: (?:(?!==ERROR: )[\s\S])*?^Faultline: passed over$/gm;
const UNDEFINED_BEHAVIOUR = /^.*: runtime error: (.*)\n(?:.*\n)*?SUMMARY: UndefinedBehaviorSanitizer: ([\w-]+).*/gm;
const LEAK = /^(Direct|Indirect) leak of (\d+) byte.*\n(?: +#.*\n)+/gm;
/** A C++ name holds spaces and brackets, and so may a path. An absolute path is therefore looked for first. */
const FRAMES = [
  /^\s*#\d+ 0x[\da-f]+ +in (.+?) (\/.+?):(\d+)(?::\d+)?$/,
  /^\s*#\d+ 0x[\da-f]+ +(?:in (.+?) )?(?:(\S+?):(\d+)(?::\d+)?|\((?:\/|<unknown|\w+\.).*\)|\/.*)$/,
  /^\s*#\d+ 0x[\da-f]+ +(?:in (.+?)(?: \S+)?$)?/,
];
/** The frames below the harness, which are the same in every report. */
const FUZZER_FRAME = /^ *#[1-9]\d* 0x\w+ in (?:fuzzer::|LLVMFuzzerTestOneInput |__libc_start|_start |main \().*\n/gm;
const ASSERTION = /Assertion (?:[`'](.*)' failed|failed: \((.*)\), function)/;
/** As libstdc++ and libc++ word it. */
const EXCEPTION = /(?:after throwing an instance of '(.*)'(?:\n +what\(\): +(.*))?|uncaught exception of type (.*))/;
const TERMINATES = /^(?:std::terminate|__cxa_(?:re)?throw|__clang_call_terminate)$/;
/** Addresses below this are a null pointer plus a field's offset. */
const NULL_PAGE = 4096;

function framesAfter(text: string, heading: RegExp): Frame[] {
  const start = text.search(heading);
  if (start < 0) return [];
  const frames: Frame[] = [];
  for (const line of text.slice(start).split("\n")) {
    const match = FRAMES.map((form) => form.exec(line)).find(Boolean);
    if (match) frames.push({ function: plainName(match[1] ?? ""), file: match[2] ?? "", line: Number(match[3] ?? 0) });
    else if (frames.length > 0) break;
  }
  return frames;
}

function kindOf(headline: string, text: string, stack: readonly Frame[], isAssertion: boolean): string {
  if (/out-of-memory|out of memory|allocation size|calloc parameters overflow/.test(headline)) return "out-of-memory";
  if (headline.startsWith("ABRT") || headline.startsWith("deadly signal")) {
    const passes = (name: RegExp) => stack.some((frame) => name.test(frame.function));
    if (passes(TERMINATES)) return "uncaught-exception";
    return isAssertion || passes(/assert/) ? "assertion-failure" : "abort";
  }
  const address = /^SEGV on unknown address (0x[\da-f]+)/.exec(headline)?.[1];
  if (address !== undefined && Number(address) < NULL_PAGE && !text.includes("high value address"))
    return "null-dereference";
  if (headline.startsWith("fuzz target exited")) return "exit";
  if (headline.startsWith("fuzz target overwrites")) return "overwrites-const-input";
  return (/SUMMARY: \w+: ([\w-]+)/.exec(text) ?? /^([\w-]+)/.exec(headline))?.[1] ?? "crash";
}

function overrunVariable(text: string): string | undefined {
  // A long access that starts in one variable runs into the next, and the sanitizer points at that one.
  const before = /'([^'\n]+)'[^\n]*\n[^\n]*<== Memory access at offset \d+ partially underflows/.exec(text);
  const marked = /'([^'\n]+)'[^\n]*<== Memory access|global variable '([^'\n]+)'/.exec(text);
  return before?.[1] ?? marked?.[1] ?? marked?.[2];
}

/** Finds the report of the fault that ended a fuzzer, in its output. Undefined if there is none. */
export function parseReport(whole: string): SanitizerReport | undefined {
  const output = whole.replace(PASSED_OVER, "");
  const start = START.exec(output);
  if (!start) return undefined;
  const rest = output.slice(start.index);
  const text = /^[\s\S]*?^SUMMARY: .*$/m.exec(rest)?.[0] ?? rest;
  const lastWords = output.slice(Math.max(0, start.index - 2000), start.index);
  const assertion = ASSERTION.exec(lastWords);
  const stack = framesAfter(text, /^/);
  const kind = kindOf(start[2] ?? "", text, stack, assertion !== null);
  const thrown = kind === "uncaught-exception" ? EXCEPTION.exec(lastWords) : null;
  const exception =
    thrown && `${thrown[1] ?? thrown[3]} is not caught${thrown[2] ? ` (${thrown[2].slice(0, 200)})` : ""}`;

  const access = /^(READ|WRITE) of size (\d+)/m.exec(text);
  const variable = overrunVariable(text);
  const block = /(\d+)-byte region/.exec(text);
  const object = variable
    ? ` outside ${variable}`
    : block
      ? ` ${kind.includes("free") ? "in a freed" : "outside a"} block of ${bytes(block[1])}`
      : "";
  const misuse = access ? `${access[1]?.toLowerCase()} of ${bytes(access[2])}${object}` : "";
  const condition = assertion?.[1] ?? assertion?.[2];
  return {
    kind,
    detail: condition ? `${condition} does not hold` : (exception ?? misuse),
    stack,
    origin: framesAfter(text, /allocated by thread|is located in stack of thread/),
    freedBy: framesAfter(text, /freed by thread/),
    text:
      (condition ? `Assertion failed: ${condition}\n` : "") + (thrown ? `Terminated ${thrown[0]}\n` : "") + tidy(text),
  };
}

/** The reports after which the program went on: undefined behaviour, then leaks. */
export function parseRemarks(output: string): SanitizerReport[] {
  const remark = (kind: string, detail: string, text: string): SanitizerReport => {
    const stack = framesAfter(text, /^/);
    return { kind, detail, stack, origin: kind === "leak" ? stack : [], freedBy: [], text: tidy(text) };
  };
  const leaks = [...output.matchAll(LEAK)];
  // What a lost block points to is lost with it. Only blocks that point to each other have no direct leak.
  const direct = leaks.filter(([, how]) => how === "Direct");
  return [
    ...[...output.matchAll(UNDEFINED_BEHAVIOUR)].map(([text, detail = "", kind = ""]) => remark(kind, detail, text)),
    ...(direct.length > 0 ? direct : leaks.slice(0, 1)).map(([text, , size]) =>
      remark(
        "leak",
        `${bytes(size)} allocated and never freed`,
        `ERROR: LeakSanitizer: detected memory leaks\n${text}`,
      ),
    ),
  ];
}

function tidy(text: string): string {
  return `${text
    .replace(/ \(BuildId: \w+\)/g, "")
    .replace(FUZZER_FRAME, "")
    .trimEnd()}\n`;
}

function bytes(count: string | undefined): string {
  return count === "1" ? "1 byte" : `${count} bytes`;
}
