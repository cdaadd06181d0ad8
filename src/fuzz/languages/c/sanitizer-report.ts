export interface Frame {
  function: string;
  /** Empty for a frame with no debug information. */
  file: string;
  line: number;
}

/** What AddressSanitizer or libFuzzer says about a crash. */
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
const FRAME = /^\s*#\d+ 0x[\da-f]+ +(?:in (.+?) )?(?:(\/.+?|\S+?):(\d+)(?::\d+)?|\(.*\)|\/.*)$/;
/** The frames below the harness, which are the same in every report. */
const FUZZER_FRAME = /^ *#[1-9]\d* 0x\w+ in (?:fuzzer::|LLVMFuzzerTestOneInput |__libc_start|_start |main \().*\n/gm;
const ASSERTION = /Assertion (?:[`'](.*)' failed|failed: \((.*)\), function)/;
/** Addresses below this are a null pointer plus a field's offset. */
const NULL_PAGE = 4096;

function framesAfter(text: string, heading: RegExp): Frame[] {
  const start = text.search(heading);
  if (start < 0) return [];
  const frames: Frame[] = [];
  for (const line of text.slice(start).split("\n")) {
    const match = FRAME.exec(line);
    if (match) frames.push({ function: match[1] ?? "", file: match[2] ?? "", line: Number(match[3] ?? 0) });
    else if (frames.length > 0) break;
  }
  return frames;
}

function kindOf(headline: string, text: string, isAssertion: boolean): string {
  if (/out-of-memory|out of memory|allocation size|calloc parameters overflow/.test(headline)) return "out-of-memory";
  if (headline.startsWith("ABRT") || headline.startsWith("deadly signal"))
    return isAssertion ? "assertion-failure" : "abort";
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

/** Finds the report in a fuzzer's output. Undefined if there is none. */
export function parseReport(output: string): SanitizerReport | undefined {
  const start = START.exec(output);
  if (!start) return undefined;
  const rest = output.slice(start.index);
  const text = /^[\s\S]*?^SUMMARY: .*$/m.exec(rest)?.[0] ?? rest;
  const assertion = ASSERTION.exec(output.slice(Math.max(0, start.index - 2000), start.index));
  const stack = framesAfter(text, /^/);
  const kind = kindOf(start[2] ?? "", text, assertion !== null || stack.some((frame) => /assert/.test(frame.function)));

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
    detail: condition ? `${condition} does not hold` : misuse,
    stack,
    origin: framesAfter(text, /allocated by thread|is located in stack of thread/),
    freedBy: framesAfter(text, /freed by thread/),
    text: `${condition ? `Assertion failed: ${condition}\n` : ""}${text.replace(/ \(BuildId: \w+\)/g, "").replace(FUZZER_FRAME, "")}\n`,
  };
}

function bytes(count: string | undefined): string {
  return count === "1" ? "1 byte" : `${count} bytes`;
}
