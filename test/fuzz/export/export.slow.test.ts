import { chmodSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { runExport } from "../../../src/fuzz/export/run";
import { languageOf } from "../../../src/fuzz/languages";
import { thisMachine } from "../../../src/process/toolchain/machine";
import { searchPython } from "../../../src/process/toolchain/python";
import { toolchainOrThrow } from "../../../src/process/toolchain/search";
import { shellWords } from "../../../src/process/toolchain/shell-words";
import { faultline } from "../../support/cli";
import { tempCopy, tempFolder } from "../../support/temp-workspace";
import { testRun } from "../../support/test-run";
import { debianSource, pypiProject } from "../../support/third-party";
import { installingHost } from "../fuzzing";
import { buildUnderContract, filesUnder } from "./contract";

/** Leaves the harness that a fuzz run would, without the fuzzing. */
async function writeHarness(root: string, file: string, name: string): Promise<void> {
  const run = testRun(root, { host: installingHost });
  await run.workspace.prepareStateFolder();
  const subject = await languageOf(file).open(run, path.join(root, file), name);
  const harness = path.join(root, ".faultline/harnesses", file, subject.slug + subject.extension);
  mkdirSync(path.dirname(harness), { recursive: true });
  writeFileSync(harness, (await subject.prototype()).source);
}

test("a campaign on md4c confirms its overflow, and so does the exported project, built elsewhere", async () => {
  const root = tempCopy(await debianSource("md4c", { patched: false }));
  const campaign = await faultline(root, ["fuzz", ".", "--jobs=2", "--seed=1", "--json"]);
  expect(JSON.parse(campaign.stdout).findings, campaign.stderr).toContainEqual(
    expect.objectContaining({ verdict: "confirmed", kind: "heap-buffer-overflow", file: "src/md4c.c" }),
  );
  const { exitCode, stdout, stderr } = await faultline(root, ["export", "md_html"]);
  expect(exitCode, stderr).toBe(0);
  expect(stdout).toMatch(/md_html_fuzzer: md_html in src\/md4c-html\.c, with \d+ seeds[\s\S]*image was not built/);
  expect(parse(readFileSync(path.join(root, ".clusterfuzzlite/project.yaml"), "utf8")).language).toBe("c++");

  const { out, run } = await buildUnderContract(root, ".clusterfuzzlite");
  expect(readdirSync(out)).toEqual(["", ".dict", ".options", "_seed_corpus.zip"].map((end) => `md_html_fuzzer${end}`));
  const corpus = tempFolder();
  await execa("python3", ["-m", "zipfile", "-e", path.join(out, "md_html_fuzzer_seed_corpus.zip"), corpus]);
  expect(readdirSync(corpus).length).toBeGreaterThan(20);
  const fuzzed = await run("md_html_fuzzer", "-dict=md_html_fuzzer.dict", "-max_total_time=240", corpus);
  expect(fuzzed.stderr).toMatch(/AddressSanitizer: heap-buffer-overflow[\s\S]*md4c\.c:\d+/);
});

const MESSY = {
  ".gitignore": "*.zip\nbuild/\nconfig.h\n",
  "lib/config.h.in": '#define VERSION "@VERSION@"\n#undef HAVE_STDLIB_H\n',
  "build/table.h": "static const char table[4] = {1, 2, 3, 4};\n",
  "lib/it's $here.c": `#include <stdio.h>
#include <stdlib.h>
#include "config.h"
#include "table.h"
void board_reset(void);
static int read_header(FILE *file) {
  char *kept = malloc(8);
  int first = fgetc(file);
  if (first == 'r') board_reset();
  if (first == 'x') exit(1);
  free(kept);
  return first == '!' ? table[fgetc(file)] : 0;
}
`,
  "wire.hpp": "#include <string>\nnamespace wire {\nstruct Reader {\n  int parse(const std::string &text);\n};\n}\n",
  "wire.cpp": Buffer.from(
    '\ufeff#include "wire.hpp"\nextern "C" int depth(int);\nint wire::Reader::parse(const std::string &text) {\n  return text == "deep" ? depth(text.at(9)) : 0;\n}\n',
    "utf16le",
  ),
  "depth.c": "int depth(int level) { return level; }\n",
  ".faultline/harnesses/gone.c/old.c": "",
};

test("generated headers, a static function, stubs, exit, files and C++ all reach OSS-Fuzz", async () => {
  const root = tempFolder(MESSY);
  await writeHarness(root, "lib/it's $here.c", "read_header");
  await writeHarness(root, "wire.cpp", "wire::Reader::parse");
  const request = { format: "oss-fuzz", repo: "https://me:token@example.com/me/Messy.git", out: "oss" } as const;
  const report = await runExport(testRun(root), request);
  expect(report).toMatchObject({
    fuzzers: [
      {
        name: "read_header_fuzzer",
        notes: [expect.stringContaining("board_reset"), expect.stringContaining("lib/config.h")],
      },
      { name: "wire_Reader_parse_fuzzer" },
    ],
    leftOut: [{ harness: ".faultline/harnesses/gone.c/old.c", reason: expect.stringContaining("does not exist") }],
  });
  const files = filesUnder(path.join(root, "oss"));
  expect(files.Dockerfile).toContain(" https://example.com/me/Messy.git $SRC/Messy\n");
  expect(Object.values(files).join()).not.toMatch(/faultline test-|token/);
  // What is exported must not be taken for the project's own code.
  await runExport(testRun(root), request);
  expect(filesUnder(path.join(root, "oss"))).toEqual(files);

  const { out, run } = await buildUnderContract(root, "oss");
  const inputs = tempFolder({ reset: "r", exit: "x", overflow: "!\x05", deep: "deep" });
  const on = (fuzzer: string, ...names: string[]) => run(fuzzer, ...names.map((name) => path.join(inputs, name)));
  const built = readdirSync(out);
  expect((await on("read_header_fuzzer", "reset", "exit", "deep")).exitCode).toBe(0);
  expect((await on("read_header_fuzzer", "overflow")).stderr).toContain("global-buffer-overflow");
  expect((await on("wire_Reader_parse_fuzzer", "reset")).exitCode).toBe(0);
  expect((await on("wire_Reader_parse_fuzzer", "deep")).stderr).toContain("std::out_of_range");
  expect(readdirSync(out)).toEqual(built);
});

test("a harness that stops on an unconfirmed finding is exported only by name", async () => {
  const root = tempFolder({
    "tag.c": `#include <stddef.h>
static int tag_of(const char *data, size_t size) { return data[3] + (int)size; }
int parse(const char *data, size_t size) { return size < 4 ? 0 : tag_of(data, size); }
`,
  });
  expect((await faultline(root, ["fuzz", "tag.c", "tag_of", "--time=1", "--seed=1"])).exitCode).toBe(3);
  await expect(runExport(testRun(root), {})).rejects.toThrow(
    /stop at once on the unconfirmed finding .*heap-buffer-overflow/,
  );
  expect((await runExport(testRun(root), { only: ["tag_of"] })).fuzzers).toMatchObject([{ name: "tag_of_fuzzer" }]);
});

const RECORDS = `import importlib, pkgutil

PREFIX = pkgutil.get_data("records", "prefix.txt").decode()
fields = importlib.import_module("records." + "fields")

def parse_record(text: str) -> str:
    """Raises KeyError for a name that is not known."""
    if text.startswith("?"):
        return {"known": ""}[text]
    if not text.startswith(PREFIX):
        raise TypeError("not a record")
    return fields.value(text)
`;

test("an exported Python fuzzer, once packed, goes past the exceptions that are meant and stops on a slip", async () => {
  const root = tempFolder({
    "my src/records/__init__.py": "",
    "my src/records/parse.py": RECORDS,
    "my src/records/fields.py": 'def value(text): return text.split("=")[1]',
    "my src/records/prefix.txt": "r",
  });
  await writeHarness(root, "my src/records/parse.py", "parse_record");
  expect(await runExport(testRun(root), {})).toMatchObject({ language: "python", leftOut: [] });

  // Like the image's script, this packs the fuzzer with PyInstaller, to which it passes its other arguments.
  const { atheris } = toolchainOrThrow(await searchPython(thisMachine(), { root }), thisMachine());
  const python = path.join(await pypiProject("pyinstaller", "6.22.3"), ".venv/bin/python");
  const programs = tempFolder({
    compile_python_fuzzer: `#!/bin/bash
export PYINSTALLER_CONFIG_DIR=$WORK PYINSTALLER_ZLIB_COMPRESSION_LEVEL=0 PYTHONPATH=$PYTHONPATH:${shellWords([atheris])}
exec ${shellWords([python])} -m PyInstaller --onefile --distpath "$OUT" --workpath "$WORK" --specpath "$WORK" "$@"
`,
  });
  chmodSync(path.join(programs, "compile_python_fuzzer"), 0o755);
  const { run } = await buildUnderContract(root, ".clusterfuzzlite", programs);
  const corpus = tempFolder({ documented: "?", raised: "x" });
  const { stdout, stderr } = await run(
    "parse_record_fuzzer",
    "-dict=parse_record_fuzzer.dict",
    "-runs=1000000",
    corpus,
  );
  expect(stdout, stderr).toMatch(/Uncaught Python exception.*\nIndexError/);
});
