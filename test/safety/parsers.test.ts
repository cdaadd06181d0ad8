import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseArguments } from "../../src/agent/tool";
import { readServer } from "../../src/chat/mcp/config";
import { preprocess } from "../../src/code/c/preprocess";
import { scanC } from "../../src/code/c/scan";
import { type Token, tokenize } from "../../src/code/c/tokens";
import { commentAt } from "../../src/fuzz/languages/c/contract";
import { parseLcov } from "../../src/fuzz/languages/c/coverage";
import { plainName } from "../../src/fuzz/languages/c/cpp/names";
import { outlineCpp, withoutStandardNamespace } from "../../src/fuzz/languages/c/cpp/outline";
import { byteListsIn, stringsIn } from "../../src/fuzz/languages/c/engine/literals";
import { fillTemplate } from "../../src/fuzz/languages/c/header-templates";
import { parseSymbols } from "../../src/fuzz/languages/c/linking/symbols";
import { maskCode, outline as outlineC, splitList } from "../../src/fuzz/languages/c/outline";
import { readPreprocessed } from "../../src/fuzz/languages/c/preprocessed";
import { parseRemarks, parseReport } from "../../src/fuzz/languages/c/sanitizer-report";
import { parseType } from "../../src/fuzz/languages/c/types";
import { usagesIn } from "../../src/fuzz/languages/c/usage";
import { callsInText } from "../../src/model/calls";
import { parseDriverPlan } from "../../src/process/toolchain/clang-driver";
import { isUserError } from "../../src/protocol/errors";
import { parseSlashCommand } from "../../src/protocol/slash-commands";
import { redact } from "../../src/session/secrets";
import type { Sources } from "../../src/verify/design/design";
import {
  assignedNames,
  instantiatedNames,
  macrosGuarding,
  outline as outlineRtl,
  typedPorts,
  typeParameters,
} from "../../src/verify/design/rtl-text";
import { cocotbSettings } from "../../src/verify/grade/cocotb-settings";
import { oldCocotbUses } from "../../src/verify/grade/old-cocotb";
import { findMutants } from "../../src/verify/mutation/mutants";
import { parseMessages as parseIcarusMessages } from "../../src/verify/simulators/icarus/messages";
import { Nets } from "../../src/verify/simulators/icarus/nets";
import { parseProgram } from "../../src/verify/simulators/icarus/program";
import { readThreads } from "../../src/verify/simulators/icarus/threads";
import { parseCoverage } from "../../src/verify/simulators/verilator/coverage";
import { parseMessages } from "../../src/verify/simulators/verilator/messages";
import { constantValue, parseTree, text as textOf } from "../../src/verify/simulators/verilator/tree";
import { expandEnvironment } from "../../src/verify/stages/environment";
import { parseYaml } from "../../src/verify/stages/yaml-source";
import { passagesOf } from "../../src/verify/statements";
import { parseBugRecords } from "../../src/verify/tags/bug-records";
import { splitAtReferences } from "../../src/webview/markdown/file-references";
import { toolBench } from "../agent/tools/tool-bench";
import { holds, line, name, pathTo, RUNS, soup, words } from "./texts";

const C = soup(
  `int |f|(|)|{|}|[|]|<|>|*|,|;|::|=|"|'|\\|/*|*/|//|#if 0\n|#else\n|#endif\n|#define A|R"(|struct |const |# 1 "a.c"\n`,
);
const RTL = soup('module |endmodule|interface |package |m|(|)|;|#|`define |`ifdef |"|//|/*|*/|input |::');
const REPORT = soup(
  "==1==ERROR: AddressSanitizer: |==1== ERROR: libFuzzer: |SEGV on unknown address 0x0|    #0 0x1 in f /a.c:1:2\n|#1 0x|SUMMARY: |UndefinedBehaviorSanitizer: x|a.c:1: runtime error: |Direct leak of 1 byte|freed by thread|READ of size 4",
);
const MESSAGES = soup(
  "%Error: |%Warning-WIDTH: |a.v:1:2: |a.v:1: |error: |syntax error|Cannot find include file: |'|:",
);
const COVERAGE = soup("C '|\x01t\x02line|\x01page\x02v_line/m|\x01f\x02a.v|\x01S\x02|1|-|3|,|' 1\n|' 0\n");
const VVP = soup(
  'S_0x1 .scope module, |"m" |v0x1_0 |.net |.var |.port_info 0 /INPUT 1 |, |;\n|T_0 ;\n|%load/vec4 |:file_names 2;\n|"',
);
const YAML = soup("stage:|- |name: |a|{|}|[|]|&x |*x|<<: |'|\"|#|---\n|? |!!binary |$(A: |)|>");
const TAGS = soup("<FG-a>|<FC-b>|<CK-c>|<BG-d-90>|<TC-t.py::x>|<|>|- Summary: |- Spec: |- Location: a.v:1|- Cause: |x");
const CPP = soup(
  "namespace |std |class |a|::|<|>|(|)|{|}|;|:|~|operator|[abi:x]|(anonymous namespace)::|decltype |f(| const",
);
const LOGIC = soup(
  "module m; |endmodule |assign |always @(posedge c) |begin |end |if (|else |case (|endcase |default|for (|function |a|1'b1|[|]|(|)|{|}| <= | = |?|:|;|,|+|!|`M|`ifdef M |`endif |`define M(x) |localparam ",
);
const CALLS = soup(
  '<tool_call>|</tool_call>|<function=f>|<parameter=a>|</parameter>|f|<arg_key>|</arg_key>|{"name":"f"|}|```',
);
const OPTIONS = soup("-P|-G|-I|-f|+incdir+|top.|A=|1|\"|'|/w/|a.v|,");
const PROSE = soup("# |- |1. |A b. |`|```|---|//|/*|*/|e.g. |/|fix|@|$|{|}|env:|:-|import cocotb|yield ");

function mutantsOf(text: string) {
  const sources: Partial<Sources> = { top: "m", files: ["m.v"], includeDirs: [], includes: [], defines: {} };
  return findMutants(sources as Sources, new Map([["m.v", text]]));
}

describe("whatever it is given, it returns or says what is wrong", () => {
  test.each<[string, fc.Arbitrary<string>, (text: string) => unknown]>([
    ["the C scanner", C, scanC],
    ["the C preprocessor", C, preprocess],
    ["the C outline", C, outlineC],
    ["clang's preprocessed output", C, (text) => readPreprocessed(text, "/")],
    ["clang's types", C, (text) => parseType(text, new Map([["f", "int *"]]))],
    ["clang's driver plan", C, parseDriverPlan],
    ["a sanitizer's report", REPORT, parseReport],
    ["a sanitizer's remarks", REPORT, parseRemarks],
    ["the RTL outline", RTL, outlineRtl],
    ["Verilator's messages", MESSAGES, parseMessages],
    ["Verilator's coverage", COVERAGE, (text) => parseCoverage([text], [])],
    ["Icarus's messages", MESSAGES, (text) => parseIcarusMessages(text, true)],
    ["Icarus's program", VVP, parseProgram],
    ["a stage file", YAML, (text) => parseYaml(expandEnvironment(text), "flow.yaml")],
    ["bug records", TAGS, parseBugRecords],
    ["the C++ outline", CPP, (text) => outlineCpp(withoutStandardNamespace(text))],
    ["a C++ name", CPP, plainName],
    ["a function's calls and comment", C, (text) => [usagesIn(maskCode(text), text, "f"), commentAt(text, 3)]],
    ["C's literals", C, (text) => [stringsIn(text), byteListsIn(text)]],
    [
      "a header's template",
      soup("#cmakedefine |#undef |HAVE_A_H|VERSION|@|$|{|}"),
      (text) => fillTemplate(text, new Set()),
    ],
    [
      "a module's ports and names",
      RTL,
      (text) => [typedPorts, typeParameters, instantiatedNames, assignedNames].map((read) => read(text)),
    ],
    ["the macros around a port", RTL, (text) => macrosGuarding(text, "m")],
    ["the statements to mutate", LOGIC, (text) => mutantsOf(`module m; ${text}`)],
    [
      "Icarus's nets and threads",
      VVP,
      (text) => readThreads(parseProgram(text), new Nets(parseProgram(text), new Map(), () => false)),
    ],
    [
      "a Makefile's settings",
      OPTIONS,
      (text) => cocotbSettings({ EXTRA_ARGS: text, VERILOG_SOURCES: text, MODULE: text }, "/w", "/w"),
    ],
    ["a test for old cocotb", PROSE, (text) => oldCocotbUses("a.py", text)],
    ["a specification", PROSE, (text) => passagesOf({ source: "file", text, label: "a.md", file: "a.md" })],
    ["calls in a reply's text", CALLS, (text) => callsInText(text, [{ name: "f", description: "", parameters: {} }])],
    ["a slash command", PROSE, parseSlashCommand],
    ["an MCP server's entry", PROSE, (command) => readServer({ command }, "/")],
    ["a tool's arguments", fc.oneof(YAML, fc.json()), parseArguments],
  ])("%s", (_name, texts, parse) => {
    const property = fc.property(texts, (text) => {
      try {
        parse(text);
      } catch (error) {
        expect(error).toSatisfy(isUserError);
      }
    });
    fc.assert(property, RUNS);
  });
});

describe("what is written is read back", () => {
  test("the frames of a sanitizer's report", () => {
    holds(fc.array(fc.record({ function: name, file: pathTo(".c"), line }), { minLength: 1 }), (stack) => {
      const frames = stack.map((frame, n) => `    #${n} 0x55aa in ${frame.function} ${frame.file}:${frame.line}:3\n`);
      const text = `INFO: Seed\n==7==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x1\n${frames.join("")}\n`;
      expect(parseReport(text)).toMatchObject({ kind: "heap-buffer-overflow", stack });
    });
  });

  test("Verilator's warnings", () => {
    const warning = fc.record({ file: pathTo(".sv"), line, code: fc.constantFrom("WIDTH", "LATCH"), message: words });
    holds(fc.array(warning), (warnings) => {
      const text = warnings.map(
        (w) => `%Warning-${w.code}: ${w.file}:${w.line}:5: ${w.message}\n   12 | assign a = b;\n`,
      );
      expect(parseMessages(text.join(""))).toMatchObject({ errors: [], warnings });
    });
  });

  test("Verilator's line coverage, merged over runs", () => {
    holds(fc.uniqueArray(fc.tuple(line, fc.nat(1), fc.nat(1)), { selector: ([at]) => at, minLength: 1 }), (points) => {
      const record = (at: number, hits: number) =>
        `C '\x01f\x02a.v\x01l\x02${at}\x01t\x02line\x01page\x02v_line/m\x01o\x02block\x01S\x02${at}' ${hits}\n`;
      const files = [points.map(([at, hits]) => record(at, hits)), points.map(([at, , hits]) => record(at, hits))];
      const covered = points.filter(([, first, second]) => first + second > 0).length;
      const merged = parseCoverage(
        files.map((records) => records.join("")),
        [],
      );
      expect(merged.lines).toEqual({ covered, total: points.length });
    });
  });

  test("names and constants in Verilator's tree", () => {
    const octal = (text: string) =>
      JSON.stringify(text).replace(/[^\0-\x7f]+/g, (run) =>
        [...Buffer.from(run)].map((b) => `\\${b.toString(8)}`).join(""),
      );
    holds(fc.tuple(soup('\\|\\303|"|a'), fc.bigInt(-128n, 127n)), ([title, value]) => {
      const json = `{"type":"NETLIST","modulesp":[{"type":"MODULE","name":${octal(title)}}]}`;
      expect(textOf(parseTree(json, '{"files":{}}').top, "name")).toBe(title);
      expect(constantValue({ type: "CONST", name: `8'sh${BigInt.asUintN(8, value).toString(16)}` })).toBe(value);
    });
  });

  test("llvm-cov's counts and nm's symbols", () => {
    holds(
      fc.tuple(pathTo(".c"), fc.uniqueArray(fc.tuple(line, fc.nat()), { selector: ([at]) => at })),
      ([file, lines]) => {
        const text = [`SF:${file}`, ...lines.map((counted) => `DA:${counted.join(",")}`), "end_of_record"].join("\n");
        expect([...(parseLcov(text).get(file)?.lines ?? [])]).toEqual(lines);
      },
    );
    const symbol = fc.record({
      type: fc.constantFrom(..."UTtbdW"),
      name: fc.oneof(
        name,
        words.map((w) => `f(${w})`),
      ),
    });
    holds(fc.array(symbol), (symbols) => {
      const rows = symbols.map((s) => `${s.type === "U" ? " ".repeat(16) : "00000000000000af"} ${s.type} ${s.name}\n`);
      expect(parseSymbols(rows.join(""))).toEqual(symbols);
    });
  });

  test("the text of XML elements, among others", async () => {
    const { call } = toolBench({});
    const escaped = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
    const contents = fc.array(
      soup("<a>|</a>|&|<!--|x").map((text) => `[${text.replace(/[\0\r]/g, "")}]`),
      { minLength: 1 },
    );
    const property = fc.asyncProperty(contents, async (texts) => {
      const text = texts.map((each) => `<b>${escaped(each)}</b><a>${escaped(each)}</a>`).join("\n");
      const { data } = await call("extract_xml", { tagName: "a", text });
      expect(data).toMatchObject({ elements: texts.map((each) => ({ text: each, closed: true })) });
    });
    await fc.assert(property, RUNS);
  });

  test("modules, whatever their comments and strings hold", () => {
    holds(fc.array(fc.tuple(name, RTL)), (modules) => {
      const text = modules.map(
        ([title, noise]) =>
          `/* ${noise.replaceAll("*/", "* /")} */ module ${title}(input a); initial $display(${JSON.stringify(noise)}); endmodule\n`,
      );
      expect(outlineRtl(text.join("")).declarations.map((each) => each.name)).toEqual(modules.map(([title]) => title));
    });
  });

  test("bug records", () => {
    const record = fc.record({
      name,
      confidence: fc.nat(100),
      summary: words,
      cause: words,
      location: fc.record({ file: pathTo(".sv"), line }),
    });
    holds(
      fc.tuple(fc.uniqueArray(record, { selector: (r) => r.name, minLength: 1 }), fc.constantFrom("\n", "\r\n")),
      ([records, end]) => {
        const lines = records.flatMap((r) => [
          `<BG-${r.name}-${r.confidence}>`,
          ...[`- Summary: ${r.summary}`, "- Spec: none", `- Location: ${r.location.file}:${r.location.line}`],
          ...[`- Cause: ${r.cause}`, "", `<TC-test_a.py::test_${r.name}>`],
        ]);
        expect(parseBugRecords(["<FG-a> <FC-b> <CK-c>", ...lines].join(end))).toMatchObject({ records, problems: [] });
      },
    );
  });

  test("the depth of a pointer type, and the items of a list", () => {
    holds(fc.tuple(fc.constantFrom("int", "const char", "struct s"), fc.nat(5)), ([base, depth]) => {
      let [type, found] = [parseType(`${base} ${"*".repeat(depth)}`, new Map()), 0];
      for (; type.kind === "pointer"; found++) type = type.to;
      expect([found, type.spelling]).toEqual([depth, base]);
    });
    const item = fc.oneof(
      name,
      fc.array(name).map((inner) => `int (*)(${inner.join(", ")})`),
    );
    holds(fc.array(item, { minLength: 1 }), (items) => expect(splitList(items.join(", "))).toEqual(items));
  });
});

describe("places in the text are kept", () => {
  const lineEnds = (text: string) => [...text.matchAll(/\n/g)].map(({ index }) => index);

  test("by masking and by preprocessing", () => {
    holds(C, (text) => {
      for (const result of [maskCode(text), preprocess(text).code]) {
        expect([result.length, lineEnds(result)]).toEqual([text.length, lineEnds(text)]);
      }
    });
  });

  test("by striking out keys", () => {
    holds(soup(`-----BEGIN |-----END |PRIVATE KEY-----|sk-ant-|${"Ab1+".repeat(11)}`), (text) => {
      expect(lineEnds(redact(text))).toHaveLength(lineEnds(text).length);
    });
  });

  test("by tokens", () => {
    const flatten = (tokens: Token[]): Token[] => tokens.flatMap((token) => [token, ...flatten(token.inner ?? [])]);
    holds(C, (text) => {
      const tokens = flatten(tokenize(text));
      expect(tokens.map(({ start, text: own }) => text.slice(start, start + own.length))).toEqual(
        tokens.map((t) => t.text),
      );
    });
  });

  test("by splitting a reply at its file references", () => {
    holds(soup("src/|a.c|:|12|-|(|)|.|http://|`"), (text) => {
      expect(
        splitAtReferences(text)
          .map((piece) => piece.text)
          .join(""),
      ).toBe(text);
    });
  });
});
