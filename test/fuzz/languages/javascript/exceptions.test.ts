import { expect, test } from "vitest";
import type { Thrown } from "../../../../src/fuzz/languages/interpreted/protocol";
import { judge } from "../../../../src/fuzz/languages/interpreted/verdict";
import { documentedErrors } from "../../../../src/fuzz/languages/javascript/compiler/comments";
import { doubtByTypes, exceptionRules } from "../../../../src/fuzz/languages/javascript/exceptions";
import type { Definition, Parameter } from "../../../../src/fuzz/languages/javascript/facts";

const OWN = { file: "/project/parse.js", line: 3, function: "parse" };
const LIBRARY = { file: "/project/node_modules/a/index.js", line: 1, function: "a" };

function thrown(kind: string, rest: Partial<Thrown> = {}): Thrown {
  return { kind, classes: [kind, "Error"], message: "", stack: [OWN], origin: "operation", report: "", ...rest };
}

test.each([
  ["/** @throws {RangeError} if it is cut short */", ["RangeError"]],
  ["/**\n * Decodes.\n * @exception {TypeError|SyntaxError}\n */", ["TypeError", "SyntaxError"]],
  ["// Throws a RangeError\n// on a short buffer.", ["RangeError"]],
  ["/** Rejects with a TypeError for a bad header. */", ["TypeError"]],
  ["/** @throws {TypeError} If `text` is not a string. */", []],
  ["/** Never throws a RangeError. */", []],
  ["/** @throws if it is malformed\n * @returns {TypeError} */", []],
])("%j documents %j", (comment, classes) => {
  expect(documentedErrors(comment)).toEqual(classes);
});

test.each([
  ["a property of undefined", thrown("TypeError"), "bug"],
  ["a read past a Buffer", thrown("RangeError", { facts: { isFromNode: true, code: "ERR_OUT_OF_RANGE" } }), "bug"],
  ["its own TypeError", thrown("TypeError", { origin: "throw" }), "intended"],
  ["a library's own TypeError", thrown("TypeError", { origin: "throw", stack: [LIBRARY, OWN] }), "intended"],
  ["an invalid URL", thrown("TypeError", { facts: { isFromNode: true, code: "ERR_INVALID_URL" } }), "intended"],
  ["JSON.parse's error", thrown("SyntaxError"), "intended"],
  ["what a caller documents", thrown("RangeError", { stack: [OWN, { ...OWN, function: "decode" }] }), "intended"],
  ["another class than it documents", thrown("TypeError", { stack: [{ ...OWN, function: "decode" }] }), "bug"],
])("%s", (_, exception, verdict) => {
  const isUserCode = (file: string) => file === OWN.file;
  const exceptions = exceptionRules([{ function: "decode", classes: ["RangeError"] }], isUserCode);
  expect(judge({ exceptions, isUserCode }, exception).is).toBe(verdict);
});

test.each<[Parameter["evidence"], string, string, boolean | undefined]>([
  ["declared", "TypeError", "Cannot read properties of null (reading '1')", undefined],
  ["declared", "TypeError", "value.flip is not a function", undefined],
  ["shown", "TypeError", "Cannot read properties of null (reading '1')", undefined],
  ["shown", "TypeError", "value.flip is not a function", true],
  ["guessed", "TypeError", "items is not iterable", true],
  ["guessed", "TypeError", "Cannot read properties of undefined (reading 'x')", false],
  ["declared", "ReferenceError", "window is not defined", false],
  ["declared", "ReferenceError", "lenght is not defined", undefined],
])("with a %s type, is a %s (%s) the harness's? %s", (evidence, kind, message, isHarness) => {
  const definition: Definition = {
    ...{ function: "parse", line: 1, start: 0, signature: "", source: "", isPublic: true, result: "plain" },
    access: { path: [], isConstructor: false },
    parameters: [{ name: "value", shape: { is: "text" }, isOptional: false, evidence }],
    constructorParameters: [],
    callers: [],
  };
  expect(doubtByTypes(definition, thrown(kind, { message }), true)?.isHarness).toBe(isHarness);
});
