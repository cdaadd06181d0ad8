import { utimesSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { dependenciesAreCurrent, isOlder } from "../../scripts/dependencies.mjs";
import { tempFolder } from "../support/temp-workspace";

test.each([
  ["20.9.0", "20.19", true],
  ["18.20.4", "20.19", true],
  ["20.19.0", "20.19", false],
  ["100.0.0", "20.19", false],
  ["1.99.3", "1.101.0", true],
])("%s is older than %s: %s", (version, other, older) => {
  expect(isOlder(version, other)).toBe(older);
});

test("packages are installed again after an interrupted install", () => {
  const root = tempFolder({ "package-lock.json": "{}", "node_modules/zod/package.json": "{}" });
  expect(dependenciesAreCurrent(root)).toBe(false);
});

test("packages are installed again once the lock file has changed", () => {
  const root = tempFolder({ "package-lock.json": "{}", "node_modules/.package-lock.json": "{}" });
  expect(dependenciesAreCurrent(root)).toBe(true);
  utimesSync(path.join(root, "node_modules/.package-lock.json"), 0, 0);
  expect(dependenciesAreCurrent(root)).toBe(false);
});
