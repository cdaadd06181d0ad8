import { expect, test } from "vitest";
import { readCMakeDefinitions } from "../../../../src/fuzz/languages/c/cmake-definitions";

test.each([
  ["add_definitions(-DA -DB=2 -Wall)", [{ flags: ["-DA", "-DB=2"], sources: undefined }]],
  ['ADD_COMPILE_DEFINITIONS(\n  "A=1" # B\n  C=$<CONFIG>)', [{ flags: ["-DA=1"], sources: undefined }]],
  ["if((X OR Y) AND Z)\n  add_definitions(-DA)\nendif()", []],
  [
    "add_library(net src/a.c)\nadd_executable(check t.c)\ntarget_compile_definitions(check PRIVATE MOCK)",
    [{ flags: ["-DMOCK"], sources: ["t.c"] }],
  ],
  ["add_library(net INTERFACE)\ntarget_compile_definitions(net INTERFACE A)", [{ flags: ["-DA"], sources: undefined }]],
])("reads %j", (text, definitions) => {
  expect(readCMakeDefinitions(text)).toEqual(definitions);
});
