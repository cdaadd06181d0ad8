import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { runInputs } from "../../../../src/fuzz/languages/interpreted/driver";
import { placeHarness } from "../../../../src/fuzz/languages/interpreted/fuzzer";
import { openScript } from "../../../../src/fuzz/languages/javascript";
import { replayFuzzFinding } from "../../../../src/fuzz/replay";
import type { Finding } from "../../../../src/protocol/findings";
import type { FuzzRequest } from "../../../../src/protocol/fuzz";
import { readFinding } from "../../../../src/run/findings";
import { tempFolder } from "../../../support/temp-workspace";
import { testRun } from "../../../support/test-run";
import { fuzzIn, installingHost as host, UNTIL_FOUND } from "../../fuzzing";

const fuzz = (root: string, request: FuzzRequest) => fuzzIn(root, request, { host });

async function reproduce(root: string, finding: Finding | undefined) {
  return (await execa("sh", [path.join(root, finding?.dir ?? "", "reproduce.sh")], { cwd: "/", reject: false }))
    .exitCode;
}

test("a slip in TypeScript is confirmed on its own line, and is gone once the input is refused on purpose", async () => {
  const quote = `\uFEFFtype Text = string;

export function unquote(value: Text): string {
  if (!value.startsWith("'")) return value;
  return value.match(/'(.*)'/)![1];
}`.replaceAll("\n", "\r\n");
  const root = tempFolder({
    "tsconfig.json": '{ /* a comment */ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }',
    "src/quote.ts": quote,
    "src/index.ts": 'export { unquote } from "./quote.js";',
    "src/ini.ts": `import { writeFileSync } from "node:fs";
import { unquote } from "@/index";
enum Mark { Equals = "=" }
try { writeFileSync(__dirname + "/escaped", "") } catch {}
export function parse(text: string): string {
  const [key, value] = text.split(Mark.Equals);
  if (value === undefined) throw new TypeError("no value");
  return key === "include" ? unquote(value) : value;
}`,
  });
  const { run, findings, coverage } = await fuzz(root, { file: "src/ini.ts", time: UNTIL_FOUND });
  const [finding] = findings;
  expect(findings).toMatchObject([
    { kind: "TypeError", verdict: "confirmed", file: "src/quote.ts", line: 5, function: "unquote" },
  ]);
  expect(finding?.stack?.at(-1)).toEqual({ file: "src/ini.ts", line: 8, function: "parse" });
  expect(coverage?.lines.total).toBe(7);
  expect(readFileSync(path.join(root, finding?.dir ?? "", "input"), "utf8")).toBe("include='");
  expect(readdirSync(root).sort()).toEqual([".faultline", "src", "tsconfig.json"]);
  expect(existsSync(path.join(root, "src/escaped"))).toBe(false);
  expect(await reproduce(root, finding)).toBe(1);

  writeFileSync(
    path.join(root, "src/quote.ts"),
    quote.replace("return value.match", 'throw new TypeError("open quote"); value.match'),
  );
  expect(await replayFuzzFinding(run, await readFinding(run.workspace, finding?.dir ?? ""))).toMatchObject({
    status: "fixed",
  });
  expect(await reproduce(root, finding)).toBe(0);
});

test("nothing that the code throws on purpose, documents or gets from a library is a finding", async () => {
  // An input for each case, so that a busy machine reaches them all.
  const corpus = [..."0123456789"].map((digit) => [`.faultline/corpus/decode.cjs/default/${digit}`, digit]);
  const root = tempFolder({
    ...Object.fromEntries(corpus),
    "node_modules/strict/index.js": "module.exports = () => { throw TypeError('refused') }",
    "reader.cjs": `/** Its methods throw a RangeError past the end. */
module.exports = class Reader { static word(data) { return data.readUInt32BE(1) } };`,
    "decode.cjs": `const strict = require("strict");
const Reader = require("./reader.cjs");
class Malformed extends TypeError {}
const fail = (message, error = new TypeError(message)) => (Error.captureStackTrace(error, module.exports), error);
/** @throws {RangeError} if the data is cut short */
const long = (data) => data.readBigInt64BE(1);
module.exports = (data) => {
  console.log("reading", data.length);
  switch (data[0] % 10) {
    case 0: throw new Malformed();
    case 1: throw fail("made elsewhere, with its frames cut");
    case 2: throw "a string";
    case 3: return strict(data);
    case 4: return JSON.parse(data);
    case 5: return new URL(data.toString("latin1"));
    case 6: return Promise.reject(new ReferenceError("rejected"));
    case 7: return process.exit(1);
    case 8: return Reader.word(data);
    default: return long(data);
  }
};`,
  });
  const { outcome, coverage } = await fuzz(root, { file: "decode.cjs" });
  expect(outcome).toBe("clean");
  expect(coverage?.lines.covered).toBe(coverage?.lines.total);
  expect(readdirSync(path.join(root, ".faultline/corpus/decode.cjs"))).toEqual(["default"]);
});

const FRAMES = {
  "package.json": '{ "type": "module" }',
  "frames.js": `await Promise.resolve();
function length(data) { return data.readUInt16BE(0) }
function kind(data) { return data.readUInt8(0) }
export default class Frames {
  async read(data) {
    if (data.length === 0) return undefined;
    await new Promise(setImmediate);
    return [kind(data), length(data)];
  }
}`,
};

test("an unexported function's crash is confirmed through an asynchronous method", async () => {
  const root = tempFolder(FRAMES);
  const { findings } = await fuzz(root, { file: "frames.js", function: "length", time: UNTIL_FOUND });
  expect(findings).toMatchObject([
    { kind: "RangeError", verdict: "confirmed", line: 2, reason: expect.stringContaining("Frames.read") },
  ]);
  expect(await reproduce(root, findings[0])).toBe(1);
});

test("one that its caller rules out stays unconfirmed", async () => {
  const root = tempFolder(FRAMES);
  const { findings } = await fuzz(root, { file: "frames.js", function: "kind" });
  expect(findings).toMatchObject([{ verdict: "unconfirmed", line: 3 }]);
  expect(await reproduce(root, findings[0])).toBe(1);
});

test("a wrong guess at a type is the harness's fault", async () => {
  const root = tempFolder({ "tree.mjs": "export const depth = (node) => node.children.first.depth + 1;" });
  const { outcome, findings } = await fuzz(root, { file: "tree.mjs" });
  expect({ outcome, findings }).toEqual({ outcome: "inconclusive", findings: [] });
});

test("a harness written for Jazzer.js runs on a UMD module, in two jobs, and goes on past a bug", async () => {
  const root = tempFolder({
    "list.js": `(function (root, factory) { module.exports = factory() })(this, function () {
  function item(text, at) { return text[at] === "(" ? [item(text, at + 1)] : text[at].trim() }
  return { parse: function (text) { return item(text, 0) } };
});`,
    "fuzz/list.js": `const { FuzzedDataProvider } = require("@jazzer.js/core");
const list = require("../list");
module.exports.fuzz = (data) => list.parse(new FuzzedDataProvider(data).consumeRemainingAsString());`,
  });
  const request = { file: "list.js", function: "parse", harness: "fuzz/list.js", jobs: 2, keepGoing: true, time: 3 };
  const { findings } = await fuzz(root, request);
  expect(findings.map(({ verdict, kind }) => `${verdict} ${kind}`).sort()).toEqual([
    "confirmed TypeError",
    "confirmed stack-overflow",
  ]);
  expect(await reproduce(root, findings.at(-1))).toBe(1);
});

test("a hang is placed in its loop or its regular expression, is told from a wait, and a timer's error in its callback", async () => {
  const root = tempFolder({
    "slow.mts": `const step = (at: number): number => at % 7;
export function scan(text: string): unknown {
  if (text === "timer") return setTimeout(() => text.match(/x/)![0]);
  if (text === "forget") return new Promise(() => undefined);
  if (text === "sleep") return new Promise((resolve) => setTimeout(resolve, 60_000));
  if (text !== "loop") return /^(a+)+$/.test(text);
  for (let at = 0; at < 9; at++) at = step(at);
}`,
  });
  const script = await openScript(testRun(root, { host }), path.join(root, "slow.mts"), "scan");
  const inputs = ["loop", `${"a".repeat(60)}!`, "forget", "sleep", "timer"].map((text) => Buffer.from(text));
  const { thrown } = await runInputs(await placeHarness(script, await script.prototype()), inputs, { seconds: 0.5 });
  expect(thrown.map((each) => `${each?.kind} ${each?.stack[0]?.function}:${each?.stack[0]?.line}`)).toEqual([
    "timeout scan:7",
    "timeout scan:6",
    "timeout scan:2",
    "timeout scan:2",
    "TypeError scan:3",
  ]);
  expect(thrown.slice(2, 4).map((each) => each?.isWaiting)).toEqual([false, true]);
});

test("a monorepo that was never built loads from its sources, by import and by require", async () => {
  const root = tempFolder({
    "words/package.json": '{ "name": "words", "exports": "./dist/esm/index.mjs" }',
    "words/src/index.ts": "export const words = (text: string) => text.split(' ');",
    "old/package.json": '{ "name": "old", "main": "lib/old.js" }',
    "old/src/old.ts": "export const second = (list: string[]) => list[1].length;",
    "app/package.json": '{ "type": "module", "imports": { "#*": "./src/*.js" } }',
    "app/src/pick.cts": 'export { second } from "old";',
    "app/src/split.ts": 'export { words } from "words";',
    "app/src/main.ts": `import { words } from "#split";
import pick from "./pick.cjs";
export const measure = (text: string) => pick.second(words(text));`,
  });
  mkdirSync(path.join(root, "node_modules"));
  for (const name of ["words", "old"]) symlinkSync(`../${name}`, path.join(root, "node_modules", name));
  const script = await openScript(testRun(root, { host }), path.join(root, "app/src/main.ts"), "measure");
  const outcomes = await runInputs(await placeHarness(script, await script.prototype()), [Buffer.from("a")]);
  expect(outcomes.failure).toBeUndefined();
  expect(outcomes.thrown[0]?.stack[0]).toEqual({
    file: path.join(root, "old/src/old.ts"),
    line: 1,
    function: "second",
  });
});
