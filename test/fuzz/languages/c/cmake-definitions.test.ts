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
  [
    'option(X "Use it" ON)\nif(X AND NOT WIN32)\nadd_definitions(-DA)\nendif()',
    [{ flags: ["-DA"], sources: undefined }],
  ],
  [
    'option(X "Use it")\nif(X)\nadd_definitions(-DA)\nelseif(MSVC)\nadd_definitions(-DB)\nelse()\nadd_definitions(-DC)\nendif()',
    [{ flags: ["-DC"], sources: undefined }],
  ],
  ["if(FOUND)\nadd_definitions(-DA)\nelse()\nadd_definitions(-DB)\nendif()", []],
  ['option(X "" ON)\nif(NOT FOUND)\nset(X OFF)\nendif()\nif(X)\nadd_definitions(-DA)\nendif()', []],
])("reads %j", (text, definitions) => {
  expect(readCMakeDefinitions(text)).toEqual(definitions);
});
