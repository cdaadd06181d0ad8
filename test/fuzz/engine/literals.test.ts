import { expect, test } from "vitest";
import { byteListsIn, stringsIn } from "../../../src/fuzz/languages/c/engine/literals";

test.each([
  ['f("a" "b", "c")', ["ab", "c"]],
  [String.raw`"\x41\101\n\"\u00e9é"`, ['AA\n"éé']],
  ['R"x(say "hi" \\n)x"', ['say "hi" \\n']],
  [`#include "a.h"\n/* "no" */ // "no"\nc = '"'; g("yes");`, ["yes"]],
])("the strings in %s", (source, strings) => {
  expect(stringsIn(source).map(String)).toEqual(strings);
});

test("a list is bytes only if every item fits in one", () => {
  const lists = byteListsIn(String.raw`a = {0x89, 'P', 10u, '\n',}; b = {1, 300}; c = {7};`);
  expect(lists.map((bytes) => bytes.toString("hex"))).toEqual(["89500a0a"]);
});
