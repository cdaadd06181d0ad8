import { readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { generatedHarness } from "../../src/fuzz/harness-file";
import { tempFolder } from "../support/temp-workspace";

const byRule = (source: string) => ({ source, origin: "rule" as const, repairs: [] });

async function written() {
  const file = generatedHarness(path.join(tempFolder(), "parse.c"), { "support.h": "support" });
  await file.write(byRule("first\n"));
  return file;
}

test("a generated harness is replaced by the next", async () => {
  const file = await written();
  await file.write(byRule("second\n"));
  expect(readFileSync(file.path, "utf8")).toBe("second\n");
  expect(await file.readUsers()).toBeUndefined();
});

test("an edited harness is the user's until it is deleted", async () => {
  const file = await written();
  writeFileSync(file.path, "mine\n");
  await file.write(byRule("second\n"));
  expect(await file.readUsers()).toMatchObject({ source: "mine\n", origin: "user" });

  rmSync(file.path);
  await file.write(byRule("third\n"));
  expect(readFileSync(file.path, "utf8")).toBe("third\n");
});

test("a checkout that changes the line ends is no edit", async () => {
  const file = await written();
  writeFileSync(file.path, "\ufefffirst\r\n");
  expect(await file.readUsers()).toBeUndefined();
});

test("a harness with no record of its making is the user's", async () => {
  const file = await written();
  rmSync(`${file.path}.json`);
  expect(await file.readUsers()).toMatchObject({ origin: "user" });
});
