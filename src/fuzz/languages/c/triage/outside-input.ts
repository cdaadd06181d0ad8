import type { Caller } from "../callers";
import { splitList } from "../outline";

/** Where each function that reads from outside takes its buffer and the buffer's size. */
const READERS: Record<string, { buffer: number; size: number }> = {
  fgets: { buffer: 0, size: 1 },
  fread: { buffer: 0, size: 2 },
  read: { buffer: 1, size: 2 },
  recv: { buffer: 1, size: 2 },
};
const READ_CALL = new RegExp(String.raw`(?:\b(\w+)\s*=\s*)?\b(${Object.keys(READERS).join("|")})\s*\(`, "g");

const mentions = (code: string, name: string) => code.split(new RegExp(String.raw`\b${name}\b`)).length - 1;

/** True if `main` hands over a command-line argument that it has not looked at. */
export function passesCommandLine({ function: name, args, before }: Caller): boolean {
  const isArgument = args.length === 1 && /^argv\s*\[\s*\w+\s*\]$/.test(args[0] ?? "");
  return name === "main" && isArgument && mentions(before.replace(/\bargv\s*\[\s*0\s*\]/g, ""), "argv") === 0;
}

/**
 * True if the caller could read `input` from a file or socket into an array, and hands that over without looking at it.
 * `expandedBody` is the caller's body after the preprocessor, where the array's size is a number.
 */
export function passesWhatItRead({ args, before }: Caller, expandedBody: string, input: Buffer): boolean {
  const [buffer = "", length] = args.map((argument) => argument.replace(/^\([\w\s*]+\)\s*/, ""));
  const call = [...before.matchAll(READ_CALL)].at(-1);
  const [opening = "", count, reader = ""] = call ?? [];
  const positions = READERS[reader];
  if (!call || !positions || !/^\w+$/.test(buffer) || args.length > 2) return false;

  const rest = before.slice(call.index + opening.length);
  const given = splitList(rest);
  const declared = new RegExp(String.raw`\b${buffer}\s*\[\s*\(?(\w+)\)?\s*\]\s*[;,=]`);
  const asked = given[positions.size]?.replace(/[\s()]|-\s*1$/g, "");
  const fillsArray = asked === `sizeof${buffer}` || asked === declared.exec(before)?.[1];
  const fits = input.length > 0 && input.length < Number(declared.exec(expandedBody)?.[1]) - 1;
  if (given[positions.buffer] !== buffer || !fillsArray || !fits) return false;

  const newlineCut = new RegExp(String.raw`\b${buffer}\s*\[\s*strcspn\s*\(\s*${buffer}\b`);
  if (mentions(rest.replace(newlineCut, ""), buffer) > mentions(given.join(), buffer)) return false;
  if (reader === "fgets") return length === undefined && !/[\r\n]/.test(input.toString("latin1"));
  if (count === undefined || length !== count) return false;
  const failureCheck = new RegExp(String.raw`\b${count}\s*(?:[<>]=?|[!=]=)\s*(?:0|-1)\b`, "g");
  return mentions(rest.replace(failureCheck, ""), count) === 0;
}
