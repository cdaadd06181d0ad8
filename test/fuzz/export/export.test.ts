import { rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { unzipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { fuzzerNames } from "../../../src/fuzz/export/harnesses";
import { writeKeeping } from "../../../src/fuzz/export/kept-files";
import { PLATFORMS } from "../../../src/fuzz/export/platforms";
import { publicUrl } from "../../../src/fuzz/export/repository";
import { runExport } from "../../../src/fuzz/export/run";
import { seedCorpus } from "../../../src/fuzz/export/seed-corpus";
import { packagesIn } from "../../../src/fuzz/languages/c/export-packages";
import { tempFolder } from "../../support/temp-workspace";
import { testRun } from "../../support/test-run";
import { filesUnder } from "./contract";

describe("an export's files", () => {
  const shown = (folder: string) => {
    const { ".faultline-export.json": _, ...files } = filesUnder(folder);
    return files;
  };

  test("are replaced and removed while they are Faultline's, whatever their line ends", async () => {
    const folder = tempFolder();
    await writeKeeping(folder, { a: "1\n", b: "1\n", c: "1\n" }, false);
    writeFileSync(path.join(folder, "a"), "1\r\n");
    writeFileSync(path.join(folder, "c"), "mine");
    expect(await writeKeeping(folder, { a: "2\n" }, false)).toEqual([]);
    expect(shown(folder)).toEqual({ a: "2\n", c: "mine" });
  });

  test("are kept once edited, with any update beside them until the user removes it", async () => {
    const folder = tempFolder();
    await writeKeeping(folder, { a: "1" }, false);
    writeFileSync(path.join(folder, "a"), "mine");
    expect(await writeKeeping(folder, { a: "1" }, false)).toEqual([{ name: "a" }]);
    for (const _ of ["changed", "again"])
      expect(await writeKeeping(folder, { a: "2" }, false)).toEqual([{ name: "a", update: "a.new" }]);
    expect(shown(folder)).toEqual({ a: "mine", "a.new": "2" });
    rmSync(path.join(folder, "a.new"));
    expect(await writeKeeping(folder, { a: "2" }, false)).toEqual([{ name: "a" }]);
  });

  test("replace a project that was there before only by force", async () => {
    const folder = tempFolder({ a: "mine" });
    expect(await writeKeeping(folder, { a: "1" }, false)).toEqual([{ name: "a", update: "a.new" }]);
    expect(await writeKeeping(folder, { a: "1" }, true)).toEqual([]);
    expect(shown(folder)).toEqual({ a: "1" });
  });
});

test("fuzzers get distinct names that ClusterFuzz accepts", () => {
  const harnesses = [
    ["a.c", "parse"],
    ["b/a b.c", "parse"],
    ["b/a_b.c", "Parse"],
    ["c.cpp", "ns.R.operator%28%29.2"],
  ].map(([file = "", slug = ""]) => ({ file, slug }));
  expect(fuzzerNames(harnesses)).toEqual([
    "a_c_parse_fuzzer",
    "b_a_b_c_parse_fuzzer",
    "b_a_b_c_Parse_2_fuzzer",
    "ns_R_operator___2_fuzzer",
  ]);
  expect(PLATFORMS["c++"].functionOf("ns.R.operator%28%29.2")).toBe("ns::R::operator()");
});

test.each([
  ["git@example.com:me/a.git", "https://example.com/me/a.git"],
  ["ssh://git@example.com:2222/me/a", "https://example.com/me/a"],
  ["https://me:secret@example.com:8443/a.git?token=secret", "https://example.com:8443/a.git"],
  ["/home/me/a", undefined],
  ["file:///home/me/a", undefined],
  ["C:/code/a", undefined],
  ["", undefined],
])("the remote %j is cloned as %j", (remote, url) => {
  expect(publicUrl(remote)).toBe(url);
});

test("a seed corpus holds each input once, the shortest first, whatever their order", () => {
  const inputs = [Buffer.from("b"), Buffer.alloc(9_000_000), Buffer.from("a"), Buffer.from("b")];
  const { zip, ...counts } = seedCorpus(inputs);
  expect(counts).toEqual({ count: 2, dropped: 1 });
  expect(Object.values(unzipSync(zip)).map((input) => Buffer.from(input).toString())).toEqual(["a", "b"]);
  expect(seedCorpus(inputs.toReversed()).zip).toEqual(zip);
});

test("the image installs a library's package, and none of the compiler's", () => {
  const output =
    "zlib1g-dev:amd64: /usr/include/zlib.h\nlibc6-dev:amd64: /usr/include/elf.h\nlibx-dev, liby-dev: /usr/x\n";
  expect(packagesIn(output)).toEqual(["libx-dev", "zlib1g-dev"]);
});

test.each([
  [{}, {}, /no harness.*Run `faultline fuzz` first/],
  [{ ".faultline/harnesses/a.c/f.c": "" }, { only: ["b.c"] }, /no harness for b\.c/],
  [{ ".faultline/harnesses/a.c/f.c": "" }, { format: "oss-fuzz" as const }, /--repo/],
  [{ ".faultline/harnesses/a.c/f.c": "" }, { out: "." }, /folder of its own/],
  [{ ".faultline/harnesses/a.ts/f.mjs": "", ".faultline/harnesses/a.ts/f.mjs.json": "" }, {}, /f\.mjs: Only C, C\+\+/],
  [{ ".faultline/harnesses/a.c/f.c": "" }, {}, /nothing was written.\n.*a\.c does not exist/],
])("an export of %j with %j says what is wrong", async (files, request, message) => {
  await expect(runExport(testRun(tempFolder(files)), request)).rejects.toMatchObject({
    name: "UserError",
    message: expect.stringMatching(message),
  });
});
