import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { readFacts } from "../../../../src/fuzz/languages/javascript/compiler";
import { openProject, type Project } from "../../../../src/fuzz/languages/javascript/compiler/program";
import { guessedParameters, tailOf, writeHarness } from "../../../../src/fuzz/languages/javascript/harness";

const FILES: Record<string, string> = {
  "typed.ts": `
interface Options { strict?: boolean; mode?: "a" | "b"; limit?: number; onError?(error: Error): void }
export class Reader { constructor(private data: Uint8Array) {} next(): number { return 0 } private skip(text: string) {} #own(text: string) {} }
export function options(text: string, options: Options = {}) {}
export function either(source: string | Buffer | null) {}
export function range(data: Uint8Array, offset: number, length: number) {}
export function second(width: number, text: string, separator: string) {}
export function record(state: { source: string; isOpen: boolean }) {}
export function instance(reader: Reader) {}
export function list(lines: readonly string[]) {}
export function anything(value: unknown) {}
export function branded(id: string & { checked: true }) {}
export function overloaded(value: number): void;
export function overloaded(value: string): void;
export function overloaded(value: any) {}
export async function later(view: DataView) {}
export function* tokens(text: string) {}
export function nodeStyle(text: string, finish: (error: Error | null) => void) {}
export function visits(text: string, onWord: (word: string) => void) {}
export function reports(text: string, errors: { unterminated(at: number): void }) {}
export function unmade(text: string, socket: Socket) {}
export function nothing() { function nested(text: string) {} }
`,
  "plain.js": `
const fs = require("fs");
/** @param {Buffer} a */
function documented(a) {}
/** @param {String} outdated */
function renamed(a) {}
function byDefault(a = "") {}
function byMethod(a) { return a.trim() }
function byRead(a) { return a.readUInt8(0) }
function byBits(a) { const first = a[0]; return first & 0x80 }
function byPattern(a) { return /x/.exec(a) }
function byLoop(a) { for (const each of a) if (each === "(") return }
function byPart(a) { return a.slice(0, 2) === "ab" }
function byView(a) { return new DataView(a).getUint8(a.byteLength - 1) }
function asks(a, convert) { return convert(a.trim()).value }
function passedOn(a) { return byRead(a) }
function converted(a) { a = Buffer.from(a); return a.readUInt8(0) }
function withOptions(a, opts) { opts = opts || {}; return a.split(opts.separator) }
function withCallback(a, cb) { cb(null, a.trim()) }
function fromFile(name) { return fs.readFileSync(name) }
function byExample(a) { return a }
function unknown(a) { return a }
function tree(node) { return node.left.value }
function Old(source) { this.source = source }
Old.prototype.next = function () { return this.source.charAt(0) };
`,
  "declared.js": "exports.decode = function decode(a, b) { return [a, b] };",
  "declared.d.ts":
    "/** @throws {RangeError} if it is cut short */\nexport function decode(a: ArrayBuffer, b?: boolean): void;",
  "README.md": '```js\n> var line = "k=v";\n> byExample(line);\n```\n```ini\n[section]\n```\n',
};

const root = realpathSync(mkdtempSync(path.join(tmpdir(), "faultline-rules-")));
for (const [name, text] of Object.entries(FILES)) writeFileSync(path.join(root, name), text);
afterAll(() => rmSync(root, { recursive: true }));
const projects = new Map<string, Project>();

/** Nothing is loaded here, so each function is taken for unexported, but for two that others describe. */
function read(name: string, wanted: string | undefined) {
  const file = path.join(root, name);
  const project = projects.get(file) ?? openProject(file, {});
  projects.set(file, project);
  const exported = ["decode", "byExample"].map((each): [number, string[]] => [
    project.tree.text.indexOf(`function ${each}`),
    [each],
  ]);
  const functions = new Map(exported);
  const request = { root, file, wanted, examples: [path.join(root, "README.md")] };
  return readFacts(project, request, { functions, classes: new Map(), declares: (each) => each !== "nested" });
}

function factsOf(name: string, wanted: string | undefined) {
  const facts = read(name, wanted);
  if ("refusal" in facts) throw new Error(facts.refusal);
  return { ...facts, harness: writeHarness(facts.target, name, [], (file) => path.relative(root, file)) };
}

test.each([
  [
    "typed.ts",
    "options",
    2,
    'target(input.text(), given({ strict: input.pick([undefined, true, false]), mode: input.pick([undefined, "a", "b"]) }))',
  ],
  ["typed.ts", "either", 1, "target(input.pick([input.text(), input.buffer()]))"],
  ["typed.ts", "range", 0, "target(input.bytes(), 0, input.bytes().length)"],
  ["typed.ts", "second", 2, "target(input.number(), input.text(), input.piece().text())"],
  ["typed.ts", "record", 1, "target({ source: input.text(), isOpen: input.boolean() })"],
  ["typed.ts", "instance", 0, "target(new module1.Reader(input.bytes()))"],
  ["typed.ts", "Reader.next", 0, "new target(input.bytes()).next()"],
  ["typed.ts", "Reader", 0, "new target(input.bytes())"],
  ["typed.ts", "list", 0, "target(input.lines().map((input) => input.text()))"],
  ["typed.ts", "anything", 0, "target(input.json())"],
  ["typed.ts", "overloaded", 0, "target(input.text())"],
  ["typed.ts", "later", 0, "await target(new DataView(input.bytes().buffer))"],
  ["typed.ts", "tokens", 0, "drain(target(input.text()))"],
  ["typed.ts", "nodeStyle", 0, "await callback((done) => target(input.text(), done))"],
  ["typed.ts", "reports", 0, "target(input.text(), { unterminated: refuse })"],
  ["typed.ts", "visits", 0, "target(input.text(), () => {})"],
  ["plain.js", "documented", 0, "target(input.buffer())"],
  ["plain.js", "renamed", 0, "target(input.text())"],
  ["plain.js", "byDefault", 0, "target(input.text())"],
  ["plain.js", "byMethod", 0, "target(input.text())"],
  ["plain.js", "byRead", 0, "target(input.buffer())"],
  ["plain.js", "byBits", 0, "target(input.buffer())"],
  ["plain.js", "byPattern", 0, "target(input.text())"],
  ["plain.js", "byLoop", 0, "target(input.text())"],
  ["plain.js", "byPart", 0, "target(input.text())"],
  ["plain.js", "byView", 0, "target(input.bytes().buffer)"],
  ["plain.js", "passedOn", 0, "target(input.buffer())"],
  ["plain.js", "converted", 0, "target(input.text())"],
  ["plain.js", "withOptions", 0, "target(input.text())"],
  ["plain.js", "withCallback", 0, "await callback((done) => target(input.text(), done))"],
  ["plain.js", "fromFile", 0, "target(input.file())"],
  ["plain.js", "Old.prototype.next", 0, "new target(input.text()).next()"],
  ["declared.js", "decode", 1, "target.decode(input.bytes().buffer, input.pick([undefined, true, false]))"],
])("%s: %s is called with no guess", (file, name, tail, call) => {
  const { harness, target } = factsOf(file, name);
  expect(/^ {2}(?:return )?(.*);\n\}/m.exec(harness.source)?.[1]).toBe(call);
  expect(tailOf(harness)).toBe(tail);
  expect(guessedParameters(target)).toEqual([]);
  expect(harness.obstacle).toBeUndefined();
});

test.each([
  ["plain.js", "unknown"],
  ["plain.js", "tree"],
  ["plain.js", "asks"],
  ["typed.ts", "branded"],
])("%s: the argument of %s is known to be a guess", (file, name) => {
  expect(guessedParameters(factsOf(file, name).target)).toHaveLength(1);
});

test.each([
  ["unmade", "The rules cannot make a Socket."],
  ["nothing", "nothing takes nothing that the fuzzer could vary."],
])("%s gets a skeleton and a reason", (name, reason) => {
  expect(factsOf("typed.ts", name).harness.obstacle).toContain(reason);
});

test.each([
  ["missing", "typed.ts has no function named missing. Name one of: Reader.constructor, "],
  [":2", "typed.ts has no function at line 2."],
  ["nested", "nested is private to a function or class"],
  ["Reader.#own", "Reader.#own is private to a function or class"],
])("%s is refused with what to name instead", (wanted, message) => {
  expect(read("typed.ts", wanted)).toEqual({ refusal: expect.stringContaining(message) });
});

test("a line names the function around it", () => {
  expect(factsOf("typed.ts", ":5").target.function).toBe("either");
});

test("a declaration file gives what a function throws", () => {
  expect(factsOf("declared.js", undefined).documented).toEqual([{ function: "decode", classes: ["RangeError"] }]);
});

test("a document shows a type, and gives seeds", () => {
  const { target, samples } = factsOf("plain.js", "byExample");
  expect(target.parameters).toMatchObject([{ shape: { is: "text" }, evidence: "shown" }]);
  expect(samples.map((sample) => Buffer.from(sample, "base64").toString())).toEqual(["k=v", "[section]\n"]);
});
