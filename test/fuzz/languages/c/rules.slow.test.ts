import { writeFileSync } from "node:fs";
import path from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { BuildError } from "../../../../src/fuzz/languages/c/compile";
import { parseFile } from "../../../../src/fuzz/languages/c/facts";
import { openProject } from "../../../../src/fuzz/languages/c/project";
import { chooseTarget, definitionOf } from "../../../../src/fuzz/languages/c/target";
import { openFunction } from "../../../../src/fuzz/languages/c/target-function";
import { assetPath } from "../../../../src/workspace/locations";
import { testRun } from "../../../support/test-run";
import { FIXTURES, fuzzIn, reusedWorkspace, UNTIL_FOUND } from "../../fuzzing";

const workspace = reusedWorkspace();
const fixture = (name: string) => workspace(path.join(FIXTURES, name));

/** Checks a line of each function's harness or of its caveats, and that all of them compile. One parse and one compile serve them all. */
async function checkHarnesses(root: string, name: string, expected: Record<string, RegExp>) {
  const file = path.join(root, name);
  const project = await openProject(testRun(root), file, undefined);
  const parsed = await parseFile(project, file);
  if (parsed instanceof BuildError) throw parsed;
  const sources = [`#include "${name}"`];
  const slugs = new Set<string>();
  for (const [index, [wanted, line]] of Object.entries(expected).entries()) {
    const fn = await openFunction(project, await chooseTarget(project, file, parsed, wanted), parsed);
    const { source, caveats = [] } = fn.harness([]);
    expect.soft([source, ...caveats].join("\n"), wanted).toMatch(line);
    slugs.add(fn.slug);
    sources.push(source.replace(`#include "${name}"`, "").replace(/fuzz_one|LLVMFuzzerTestOneInput/g, `$&${index}`));
  }
  expect(slugs.size).toBe(Object.keys(expected).length);
  writeFileSync(path.join(root, "all"), sources.join("\n"));
  const flags = [
    ...parsed.unit.flags,
    "-fno-access-control",
    "-I",
    assetPath("src/fuzz/templates"),
    "-fsyntax-only",
    "all",
  ];
  expect(await execa(project.clang.clang, flags, { cwd: root, reject: false })).toMatchObject({
    stderr: "",
    exitCode: 0,
  });
  return project;
}

describe("C++", () => {
  test("each kind of function gets a harness that compiles", async () => {
    await checkHarnesses(fixture("cpp"), "src/document.cpp", {
      ":19": /wire::kTrim\) \^.*->parse\(text, .*->write\(out\)/s,
      ":24": /Mode::Lenient, [^}]*Mode::Strict\}.*->parse\(\*text, mode\)/s,
      ":28": /istringstream in/,
      "wire::Document::load": /faultline_sequence<wire::Document::Bytes>/,
      "Document::longest": /->parse\(.*->longest\(\)/s,
      accept: /struct FuzzVisitor : wire::Visitor/,
      checksum: /->checksum\(text, fuzz\.size\)/,
      from_file: /path where = faultline_file/,
      "operator>>": /wire::operator>>\(in, \*document\)/,
      feed: /Session::create\(\).*faultline_next.*->finish\(\)/s,
      "Address::Address": /new wire::Address\(\*text\)/,
      count_lines: /new wire::TextSource\(text, fuzz\.size\)/,
      documented: /FAULTLINE_ANY_EXCEPTION/,
      sum: /faultline_lines.*sum\(\*terms, seen, used\)/s,
      each: /each\(std::move\(\*text\), visit\)/,
      adopt: /faultline_array/,
      "Sealed::read": /->read\(\*text\);\s*faultline_use\(&result\);\s*\}/,
      hidden: /#include "src\/document\.cpp"/,
    });
  });

  test("a .h file is read as C++, with its templates, and a prototype in it leads to the definition", async () => {
    const root = fixture("cpp");
    const project = await checkHarnesses(root, "include/wire/wire.h", {
      scan: /new wire::Scanner<>\(\).*->scan<0>\(text\)/s,
      include: /filename = faultline_file/,
      count_commas: /last = first \+ fuzz\.size/,
    });
    expect(await definitionOf(project, project.file, ":40")).toEqual({
      file: path.join(root, "src/document.cpp"),
      wanted: "wire::Document::load",
    });
  });

  test("a string that sets an object up is never empty", async () => {
    const source =
      "struct Reader {\n  Reader(const char *mark) : mark(mark) {}\n  int parse(const char *data, int size);\n  const char *mark;\n};\nint Reader::parse(const char *data, int size) {\n  return size > 0 && data[0] == mark[1];\n}\n";
    await checkHarnesses(workspace({ "a.cpp": source }), "a.cpp", { parse: /mark = .*faultline_word\(mark_input\)/ });
  });

  test("links with C, and tells an exception that escapes by accident from one that refuses the input", async () => {
    const root = fixture("cpp");
    const fuzz = (name: string, time = 1) => fuzzIn(root, { file: "src/document.cpp", function: name, time });
    expect(await fuzz("refuses")).toMatchObject({
      outcome: "clean",
      harness: ".faultline/harnesses/src/document.cpp/wire.refuses.cpp",
    });
    expect((await fuzz("port_of", UNTIL_FOUND)).findings).toMatchObject([
      { kind: "uncaught-exception", verdict: "confirmed", function: "wire::port_of" },
    ]);
  });
});

describe("C", () => {
  test("each shape of interface gets a harness that compiles", async () => {
    await checkHarnesses(fixture("rules"), "sequences.c", {
      uart_receive: /uart_receive\(port, fuzz\.data\[position\]\)/,
      joiner_feed: /faultline_next.*joiner_finish\(self\);\s*joiner_free/s,
      lexer_next: /lexer_init\(self, text, fuzz\.size\);\s*for /,
      tree_parse: /tree_print\(result\).* free\(result2\).*tree_free\(result\)/s,
      codec_decode: /codec_prepare\(self, 256\);\s*if \(.*\) codec_set_strict/,
      edges: /faultline_filled\(fuzz, width \* height\)/,
      brightness: /brightness\(rgb, width, height, width \* 3\)/,
      parse_options: /parse_options\(argv_count, argv\)/,
      log_line: /log_line\("%s", /,
      queue_parse: /queue_open\(\).*queue_close/s,
      path_depth: /faultline_string/,
      path_size: /faultline_file/,
      farthest: /fuzz\.size \/ sizeof\(const point\)/,
      last_of: /TEXT_NULLTERM \? faultline_terminated : faultline_bytes/,
      queue_read: /faultline_output\(buffer_capacity\).*queue_open/s,
      aligned_copy: /if \(result\) aligned_release\(result\)/,
      cut_at: /p = faultline_string\(fuzz\)/,
      queue_decode: /decoded = faultline_scratch/,
      notes_write: /notes_read\(self, text\).*notes_write\(self, stream\)/s,
      notes_save: /path = \(char \*\)"output".*notes_read/s,
      reel_open_text: /if \(result\) reel_close\(result\)/,
      select_input: /uint8_t ch = faultline_number/,
    });
  });

  test("the idioms of real libraries are kept, or named as what the harness may break", async () => {
    await checkHarnesses(fixture(""), "idioms.c", {
      dstr_last: /s = dstr_new\(text\).*dstr_last\(s\).*dstr_free\(s\)/s,
      read_version: /fuzz_on_error\(.*\) \{\s*exit/,
      image_read: /setjmp\(image->on_failure\).*image_destroy.*image_read/s,
      is_backup: /if \(!\(\*name\)\) return/,
      split_fields: /faultline_free_list\(result\)/,
      utf8_sum_unchecked: /the name implies/,
      format_reading: /is a format/,
      digest_hex: /block of a fixed size/,
    });
  });

  test.each([
    ["joiner_feed", "joiner_feed"],
    ["lexer_next", "lexer_next"],
    ["tree_parse", "tree_print"],
    ["edges", "edges"],
    ["parse_options", "parse_options"],
  ])("a bug that needs more than one plain call is confirmed through %s", async (name, faulty) => {
    const { findings } = await fuzzIn(fixture("rules"), { file: "sequences.c", function: name, time: UNTIL_FOUND });
    expect(findings).toContainEqual(expect.objectContaining({ verdict: "confirmed", function: faulty }));
  });

  test.each(["codec_decode", "brightness"])(
    "%s, which is correct when called as it should be, is clean",
    async (name) => {
      expect(await fuzzIn(fixture("rules"), { file: "sequences.c", function: name })).toMatchObject({
        outcome: "clean",
      });
    },
  );
});
