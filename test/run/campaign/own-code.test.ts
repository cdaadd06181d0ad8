import { expect, test } from "vitest";
import { ownFiles, placesLeftOut } from "../../../src/run/campaign/own-code";
import { tempFolder } from "../../support/temp-workspace";
import { testRun } from "../../support/test-run";

test("tests are known by their names, and other words that hold those letters are not", async () => {
  const own = ["latest.c", "ByteStream.cpp", "attestation/quote.c", "fuzzy/match.c", "shortest_path.c", "contest/a.c"];
  const aside = [
    "xmltest.cpp",
    "ParserTests.cpp",
    "testjpeg.c",
    "gtest/a.cc",
    "testutil/a.c",
    "ossfuzz/a.c",
    "selftest2.c",
  ];
  expect(await ownFiles(testRun(tempFolder()).workspace, ".", [...own, ...aside])).toEqual(own);
});

test("what is left out is named by its folder, where all of that is", () => {
  const leftOut = ["tests/a.c", "tests/unit/b.c", "src/a_test.c", "src/vendor/z/z.c", ".cache/a.c"];
  expect(placesLeftOut(leftOut, ["src/a.c"])).toEqual(["src/a_test.c", "src/vendor/", "tests/"]);
});
